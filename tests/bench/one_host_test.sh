#!/bin/bash
# fabscope-bench under a real launcher, on shared memory.
# shellcheck disable=SC2016 # the filters are jq's
# shellcheck source=tests/bench/launch.sh
source "$(dirname "$0")/launch.sh"

export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

ranks() { timeout 300 mpirun -n "$@"; }

test_every_benchmark_validates_on_2_3_and_4_ranks() {
    local count
    for count in 2 3 4; do
        # Sizes that divide unevenly, from under one int to past the rendezvous threshold.
        expect_exit 0 ranks "$count" fabscope-bench all --sizes 3:192K -i 2 -x 0 -W 3 --time 1e-4 \
            --benchmark_filter='^[a-z_]+/(3/|4/|24/|196608/|[a-z])' --quiet --out m.json
        [[ ! -s out ]] || fail "--quiet printed a table"
        expect_whole_suite "$count"
    done
}

test_every_benchmark_that_moves_data_fails_on_one_wrong_byte() {
    local name
    for name in $(bench_names | grep -vxE 'i?barrier|startup'); do
        expect_exit 1 ranks 2 env LD_PRELOAD="$SHIM" fabscope-bench "$name" --sizes 4K --out m.json
        expect_text "data corruption in $name: rank" err
        [[ ! -e m.json && ! -s out ]] || fail "$name gave a figure"
    done
}

test_corruption_is_found_at_its_size_and_after_the_first_check() {
    expect_exit 1 ranks 2 env LD_PRELOAD="$SHIM" CORRUPT_FROM_BYTES=64 fabscope-bench latency -i 5
    expect_text " 32 B "
    expect_no_text " 64 B "
    expect_text "with 1 wrong byte; byte 63 is" err
    local name
    for name in latency bandwidth allreduce accumulate; do
        expect_exit 1 ranks 2 env LD_PRELOAD="$SHIM" CORRUPT_AFTER=70 \
            fabscope-bench "$name" --sizes 8 -i 100
        expect_text "data corruption in $name" err
    done
}

test_a_slow_start_is_over_before_anything_is_timed() {
    expect_exit 0 ranks 2 env LD_PRELOAD="$FABSCOPE_BUILD/tests/libslow_start_shim.so" \
        fabscope-bench latency --sizes 8
    expect_text "the first send came after the slow start" err
}

test_figures_follow_their_definitions() {
    expect_exit 0 ranks 3 fabscope-bench allreduce allgather bcast reduce_scatter iallreduce \
        latency message_rate barrier --sizes 12K -i 5 --time 1e-3 --out m.json
    jq '.measurements | group_by(.bench)
        | map({(.[0].bench): (map({(.metric): .median}) | add)}) | add' m.json >by_name.json
    expect_json 'map_values(select(.bus_bandwidth) | .bus_bandwidth * .slowest / 4096 | round)
        == {allreduce: 4, allgather: 6, bcast: 3, reduce_scatter: 2, iallreduce: 4}' by_name.json
    expect_json '.allreduce | .fastest <= .latency and .latency <= .slowest' by_name.json
    expect_json '.latency | .p50 <= .p99 and .p99 <= .max' by_name.json
    expect_json '.iallreduce | .overlap >= 0 and .overlap <= 100 and .compute >= 0.99 * .latency
        and .overall > .compute' by_name.json
    expect_json '.message_rate | .bandwidth * 1e6 / .message_rate | round == 12288' by_name.json
    expect_json '.measurements | map(select(.bench == "barrier"))[0]
        | .bytes == 0 and .metric == "latency" and .unit == "us"' m.json
}

test_osu_habits_work() {
    expect_exit 0 ranks 2 fabscope-bench osu_allreduce -m 16 -i 37 -x 3 -f -c --osu
    expect_text "# OSU MPI Allreduce Latency Test v"
    [[ $(awk '/^[0-9]/ { print $1, NF, $5 }' out | xargs) == "4 5 37 8 5 37 16 5 37" ]] ||
        fail "not the rows of sizes 4 to 16"
    expect_exit 0 ranks 2 fabscope-bench osu_bw -m 2097152: -i 1 -W 5
    [[ $(awk '/MiB/ { print $1, $4 }' out | xargs) == "2 5 4 5" ]] || fail "not a window of 5"
}

test_osus_tail_columns_are_in_its_order() {
    local name
    for name in osu_latency osu_allreduce osu_iallreduce osu_put_latency; do
        expect_exit 0 ranks 2 fabscope-bench "$name" -m 8:8 -z --osu --out m.json
        [[ $(grep -o 'P[0-9]* Tail' out | xargs) == "P50 Tail P90 Tail P99 Tail" ]] ||
            fail "$name lacks one of OSU's columns"
        expect_json ".measurements | map({(.metric): .median}) | add | [.p50, .p90, .p99]
            | . == sort and ([., [$(awk '$1 == 8 { print $(NF-2) "," $(NF-1) "," $NF }' out)]]
                | transpose | all(.[0] - .[1] | fabs < 0.0051))" m.json
    done
}

test_osu_tables_import_as_the_same_measurements() {
    expect_exit 0 ranks 2 fabscope-bench all --sizes 8 -i 2 --time 1e-4 -f --osu --out m.json
    mv out osu.txt
    expect_exit 0 fabscope import osu.txt --out run
    jq -n --slurpfile run run/run.json --slurpfile own m.json '
        def named: map("\(.bench) \(.metric) \(.unit)");
        [$run[0].configs[].measurements[]] | {
            unknown: (named - ($own[0].measurements | named)),
            benchmarks: (map(.bench) | unique | length)}' >out
    expect_json '. == {unknown: [], benchmarks: 46}'
}

test_google_benchmark_flags_work() {
    expect_exit 0 ranks 3 env BENCHMARK_REPETITIONS=3 BENCHMARK_OUT=stray.json fabscope-bench \
        --benchmark_filter='^(latency|bcast)/8/' --benchmark_out=g.json -i 9 --out m.json
    expect_json '.benchmarks | map([.name, .iterations])
        == [["latency/8/manual_time", 9], ["bcast/8/manual_time", 9]]' g.json
    expect_json ".benchmarks[0] | .time_unit == \"us\" and
        (.real_time - $(jq '.measurements[0].median' m.json) | fabs) < 1e-6" g.json
    [[ ! -e stray.json ]] || fail "a variable made the ranks write a file"
}

test_what_cannot_run_is_skipped_with_the_reason() {
    expect_exit 0 ranks 2 fabscope-bench alltoall barrier --sizes 1K:1G -M 16K -i 2 --out m.json
    expect_text "alltoall is skipped from 8 KiB up: a rank would need 32 KiB" err
    expect_json '.measurements | map(.bytes) | unique == [0, 1024, 2048, 4096]' m.json
    expect_exit 2 ranks 3 fabscope-bench reduce_scatter_block allreduce --sizes 1:2
    expect_text "on 3 ranks its smallest size is 12 B" err
    expect_text "nothing was measured" err
    expect_exit 0 ranks 2 fabscope-bench allreduce --sizes 1:2 --quiet
    expect_text "allreduce is skipped" err
    expect_exit 2 ranks 1 fabscope-bench latency --quiet
    expect_text "it needs 2 ranks or more" err
    expect_exit 2 ranks 2 fabscope-bench latency --out missing/m.json
    expect_text "--out: cannot write missing/m.json" err
    [[ ! -s out ]] || fail "it measured before it refused"
}

test_a_limit_on_address_space_is_kept_to() {
    [[ -z ${FABSCOPE_SANITIZED:-} ]] || skip "AddressSanitizer cannot start under such a limit"
    expect_exit 2 ranks 2 prlimit --as=$((6 << 30)) fabscope-bench alltoall --sizes 1G
    expect_text "alltoall is skipped: a rank would need 4 GiB" err
}

run_test_in_lab 0 "$@"
