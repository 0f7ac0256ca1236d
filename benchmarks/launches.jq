# Statistics over two sides' interleaved launches, for benchmarks/accuracy. A sample has a `side`, a
# `value` and a `round`. The two launches of a round ran one after the other, so a machine that
# drifts treated them much alike.

def quantile(q): sort | ((length - 1) * q) as $at
    | .[$at | floor] + (.[$at | ceil] - .[$at | floor]) * ($at - ($at | floor));
def median: quantile(0.5);

# The interquartile range, in percent of the median.
def spread: 100 * (quantile(0.75) - quantile(0.25)) / median;

# From the samples of one figure to [OSU's value, fabscope's] for each round.
def rounds: group_by(.round) | map(map({(.side): .value}) | add | [.osu, .fabscope])
    | if any(.[][]; . == null) then error("a figure is missing from one side's launch") else . end;

def sides: {osu: map(.[0]), ours: map(.[1])} | map_values({median: median, spread: spread});

# How far fabscope's value is from OSU's in a typical round, in percent.
def apart_in_a_round: map(100 * (.[1] / .[0] - 1)) | median;

# From the rounds of each size to [OSU's spread, fabscope's], each the median over sizes.
def curve_spreads: [(0, 1) as $side | map(map(.[$side]) | spread) | median];

# Park and Miller's generator, as jq has none. The seed is fixed, so equal samples read the same.
def coin_tosses($count):
    [foreach range($count) as $_ (20011; . * 48271 % 2147483647; . > 1073741823)];

# How far apart `curve_spreads` would be, 19 times in 20, if both sides were one program. It swaps
# the sides of rounds at random, and of whole curves, since a launch's sizes are not independent.
def gap_by_chance:
    . as $sizes | (.[0] | length) as $rounds | 400 as $trials | coin_tosses($trials * $rounds)
    | [range($trials) as $trial | .[$trial * $rounds:($trial + 1) * $rounds] as $swaps
       | $sizes | map([range($rounds) as $at | .[$at] | if $swaps[$at] then reverse else . end])
       | curve_spreads | .[1] - .[0] | fabs]
    | quantile(0.95);
