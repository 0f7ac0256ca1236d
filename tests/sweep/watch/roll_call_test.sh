#!/bin/bash
# fabscope watch around real MPI jobs on the lab's hosts.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
# shellcheck source=tests/support/schemas.sh
source "$SOURCE/tests/support/schemas.sh"
# shellcheck source=tests/sweep/watch/jobs.sh
source "$SOURCE/tests/sweep/watch/jobs.sh"

mpirun=(mpirun -host "node1:1,node2:2,node3:1" -n 4)
on_node1() { lab on node1 timeout 120 "$@"; }
nothing_runs() { [[ -z $(lab ps node1 && lab ps node2 && lab ps node3) ]]; }

# expect_absentee VARIANT RANK HOST [ARGUMENT]: both jobs are held up by it, and are ended.
expect_absentee() {
    local language
    local -A watcher
    for language in c fortran; do
        # Launches that start together race to make Open MPI's session folder.
        mkdir "tmp-$language"
        on_node1 env LD_PRELOAD="${PRELOAD:-}" TMPDIR="$PWD/tmp-$language" fabscope watch \
            --init-timeout 4 --abort --report "$language.json" -- \
            "${mpirun[@]}" "./job-$language" "${@:4}" &>"$language.log" &
        watcher[$language]=$!
    done
    for language in c fortran; do
        ! wait "${watcher[$language]}" || fail "the $language job was not ended"
        cp "$language.log" err
        expect_json ".root_cause | [.id, .variant, .ranks, .hosts] ==
            [\"rank-missing\", \"$1\", [$2], [\"$3\"]]" "$language.json"
        expect_json '[.findings[] | select(.id == "rank-missing")] | length == 1' "$language.json"
        expect_text "Rank $2 on $3" err
    done
    within 20 nothing_runs
}

test_names_a_rank_that_never_starts() {
    build_jobs
    lab fault blackhole node3 nic0
    expect_absentee never-started 3 node3
}

test_names_a_rank_that_never_calls_init() {
    build_jobs
    expect_absentee never-called-init 1 node2 1
    expect_schema explain c.json
}

test_names_a_rank_stopped_inside_init() {
    build_jobs
    cc -shared -fPIC -o stopper.so "$JOBS/stopper.c" -ldl
    PRELOAD=$PWD/stopper.so expect_absentee called-init 2 node2
}

test_a_healthy_job_is_unchanged() {
    build_jobs
    expect_exit 0 on_node1 fabscope watch --abort --report c.json -- "${mpirun[@]}" ./job-c <<<hello
    [[ $(<out) == "sum 6, input hello" ]] || fail "the output changed"
    expect_no_text fabscope err
    expect_json '.root_cause == null and .findings == []' c.json
    expect_exit 0 on_node1 fabscope watch -- "${mpirun[@]}" ./job-fortran
    [[ $(<out) == "sum 6, threads T" ]] || fail "the output changed"
    within 20 nothing_runs
}

test_a_late_rank_is_named_through_scripts_from_a_moved_installation() {
    build_c_job
    mkdir -p "my tools/bin" "my tools/lib"
    cp "$FABSCOPE_BUILD"/bin/fabscope{,-sentry} "my tools/bin"
    cp "$FABSCOPE_BUILD/lib/libfabscope-watch.so" "my tools/lib"
    # The list makes Open MPI 4 refuse every other way of forwarding a variable.
    cat >launch <<EOF
export OMPI_MCA_mca_base_env_list=HOME
${mpirun[*]} bash ./rank </dev/null
EOF
    cat >rank <<'EOF'
[[ $PMI_RANK$OMPI_COMM_WORLD_RANK != 3 ]] || timeout 60 sh -c 'until [ -e r.json ]; do sleep 0.1; done'
./job-c && true
EOF
    expect_exit 0 on_node1 env XDG_CACHE_HOME="$PWD/cache" "my tools/bin/fabscope" watch \
        --init-timeout 3 --report r.json -- bash launch
    expect_text "every rank has now returned" err
    expect_json '.root_cause == null and (.findings | map([.severity, .variant, .ranks, .hosts]) ==
        [["warning", "never-called-init", [3], ["node3"]]])' r.json
}

# Any program lacks the library as it starts and exits, and these lack it all their short lives.
test_a_scripts_passing_commands_do_not_hide_a_late_rank() {
    build_c_job
    cat >rank <<'EOF'
[[ $PMI_RANK$OMPI_COMM_WORLD_RANK != 3 ]] ||
    timeout 60 sh -c 'until [ -e r.json ]; do LD_PRELOAD= sleep 0.05; done'
exec ./job-c
EOF
    expect_exit 0 on_node1 fabscope watch --init-timeout 3 --report r.json -- \
        "${mpirun[@]}" bash ./rank
    expect_json '.findings | map([.variant, .ranks]) == [["never-called-init", [3]]]' r.json
}

test_a_program_that_cannot_be_preloaded_is_told_so() {
    printf '#include <unistd.h>\nint main(void) { while (access("r.json", F_OK)) usleep(50000); }' |
        cc -static -o static -x c -
    expect_exit 0 on_node1 fabscope watch --init-timeout 1 --abort --report r.json -- \
        "${mpirun[@]}" ./static
    expect_text "./static is linked statically" err
    expect_json '.root_cause == null and (.findings | map([.id, .hosts]) == [["not-watched", []]])' r.json
}

test_a_crash_is_explained() {
    build_c_job
    ! OMPI_TEST_CRASH=1 on_node1 fabscope watch --report r.json -- "${mpirun[@]}" ./job-c \
        </dev/null >out 2>err || fail "the job's failure was lost"
    expect_json '.root_cause | .id == "application-crash" and .hosts == ["node2"]' r.json
}

run_test_in_lab 3 "$@"
