#!/bin/bash
# Sweeps over real Soft-RoCE, in scripts/roce-lab. Its hosts are emulated and slow, so each test
# boots them once, lets them write down what happened, and judges that outside.
# shellcheck source=tests/support/manual.sh
source "$(dirname "$0")/../support/manual.sh"

# in_roce_lab FUNCTION: runs it on hosta, in this folder.
in_roce_lab() {
    declare -f sweep follow_advice "$1" >steps
    expect_exit 0 "$SOURCE/scripts/roce-lab" -t 500 bash -ec "source steps; $1"
}

# sweep NAME FLAGS...: leaves the run in the folder NAME, and its text in NAME.txt.
sweep() {
    fabscope sweep --hosts hosta,hostb --start-timeout 120 --out "$1" "${@:2}" >"$1.txt" || (($? == 1))
}

# follow_advice NAME: pastes the lines after "Use:" into a shell. Its output is left in NAME.mpirun.
follow_advice() {
    printf '#!/bin/sh\nUCX_LOG_LEVEL=info exec fabscope-bench latency --sizes 8:8\n' >your_program
    chmod +x your_program
    timeout 200 bash -ec "$(sed -n '/^Use: /,$s/^.....//p' "$1.txt")" >"$1.mpirun" 2>&1
}

# expect_config NAME SELECTOR FILTER: just one configuration of the run matches, and is so.
expect_config() {
    jq "[.configs[] | select($2)]" "$1/run.json" >out
    expect_json "length == 1 and (.[0] | $3)"
}

sweep_the_gids_of_rxe0() {
    sweep run --tls self,sm,rc_v --device rxe0:1 --gid 1 --gid 2 --gid 3 --gid 9 --gid 5000 \
        --bench latency --sizes 8:8 --launches 1
    # So far apart that UCX's timer always fires before the probe's deadline.
    sweep callback --tls ud_v --device rxe0:1 --gid 3 --bench none --timeout 120 \
        --env UCX_UD_VERBS_TIMEOUT=2s
}

test_each_gid_of_a_port_gets_its_own_verdict() {
    in_roce_lab sweep_the_gids_of_rxe0
    expect_config run '.gid == "1"' '.status == "ok" and .measurements[0].median > 0 and
        .lanes == [{transport: "rc_verbs", device: "rxe0:1"}] and
        [.placements[].cpus] == [[0], [0]]'
    expect_config run '.gid == "3"' '.cause | .id == "rdma-peer-unreachable" and .variant == null
        and (.fix | startswith("Use --gid 1"))'
    expect_config run '.gid == "2"' '.cause | .id == "rdma-peer-unreachable" and
        .variant == "no-route" and any(.evidence[]; .text | contains("ibv_create_ah"))'
    for gid in 9 5000; do
        expect_config run ".gid == \"$gid\"" '.status == "unavailable" and
            .cause.id == "gid-invalid" and (.cause.summary | contains("0, 1, 2, 3"))'
    done
    expect_text 'Every failure has GID 2 or 3, and GID 1 works' run.txt
    expect_config callback true '.cause.id == "rdma-peer-unreachable" and
        any(.ucx_errors[]; .source == "callback" and .status == "Endpoint timeout")'
}

sweep_with_no_axes() {
    bash manual >run.txt
    mv fabscope-runs/* run
    follow_advice run
}

test_no_axes_lead_to_a_line_that_plain_mpirun_runs() {
    manual_script roce >manual
    in_roce_lab sweep_with_no_axes
    expect_json '[.configs[] | select(.tls == "rc_v" and .status == "ok") | [.device, .gid]] ==
        [["rxe0:1", "0"], ["rxe0:1", "1"], ["rxe1:1", "0"], ["rxe1:1", "192.168.2.0/24"]]' \
        run/run.json
    expect_config run '.tls == "ud_v" and .gid == "3"' '.cause.id == "rdma-peer-unreachable"'
    expect_config run '.tls == "rc_v" and .device == "rxe0:1" and .gid == "0"' '.added_env == {}'
    # Which variables are needed depends on the release of UCX. None may be missing from the advice.
    # shellcheck disable=SC2016 # These are jq's variables.
    expect_json '.best as $best | .configs[] | select(.id == $best.id) | .gid == "1" and
        all(.added_env | keys[]; . as $name | $best.lines[0] | contains($name))' run/run.json
    expect_text 'rc_verbs/rxe0:1' run.mpirun
}

sweep_rxe1_and_break_hostb() {
    local rc=(--tls "self,sm,rc_v" --bench none)
    sweep subnet "${rc[@]}" --device rxe1:1 --gid 1 --gid 192.168.2.0/24
    follow_advice subnet
    fault portdown hostb rxe1
    fault memlock hostb 64
    sweep broken "${rc[@]}" --device rxe0:1 --device rxe1:1 --gid 0 --gid 9
}

test_indexes_that_differ_a_port_that_is_down_and_low_memlock() {
    in_roce_lab sweep_rxe1_and_break_hostb
    expect_config subnet '.gid == "1"' '.cause.id == "gid-mismatch" and
        (.cause.fix | contains("--gid 192.168.2.0/24"))'
    expect_config subnet '.gid == "192.168.2.0/24"' '.status == "ok" and
        .gid_by_host == {hosta: 1, hostb: 2}'
    expect_text 'rc_verbs/rxe1:1' subnet.mpirun

    expect_config broken '.device == "rxe1:1" and .gid == "0"' \
        '.cause | .id == "rdma-link-down" and .hosts == ["hostb"]'
    expect_config broken '.device == "rxe0:1" and .gid == "9"' '.cause.id == "gid-invalid"'
    expect_config broken '.device == "rxe0:1" and .gid == "0"' \
        '.cause | .id == "memlock-limit" and .hosts == ["hostb"]'
    (($(du -sk --apparent-size broken | cut -f1) < 1024)) || fail "the run's folder is past 1 MiB"
}

run_test "$@"
