#include "bench/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"

namespace fabscope::bench {
namespace {

struct Column {
    std::string title;
    std::string text;
    std::size_t width = 0;
    bool align_left = false;
};
using Columns = std::vector<Column>;

std::string table_line(const Columns& columns, std::string Column::*part) {
    std::string line;
    for (const auto& column : columns) {
        const auto& text = column.*part;
        // A figure that outgrows its column still stands apart.
        const auto padding = std::max(column.width, text.size() + 1) - text.size();
        line +=
            column.align_left ? text + std::string(padding, ' ') : std::string(padding, ' ') + text;
    }
    return line + '\n';
}

Columns own_columns(const Row& row, const Options& options) {
    Columns columns;
    const auto add = [&](std::string title, std::string text) {
        const auto width = std::max<std::size_t>(title.size() + 2, 11);
        columns.push_back({std::move(title), std::move(text), width});
    };
    if (row.benchmark.has_size()) add("size", format_bytes(row.bytes));
    for (const auto& figure : row.outcome.figures) {
        if (figure.is_detail && !options.full) continue;
        add(fmt::format("{} {}", figure.metric, figure.unit), format_figure(figure.value));
    }
    if (row.outcome.window > 0) add("window", std::to_string(row.outcome.window));
    if (options.full) add("iterations", std::to_string(row.outcome.iterations));
    return columns;
}

const Figure* figure_named(const Row& row, std::string_view metric) {
    return find_where(row.outcome.figures, [&](const Figure& one) { return one.metric == metric; });
}

struct OsuColumn {
    std::string_view title;
    /// Empty for the time in MPI_Test, which is never called.
    std::string_view metric;
};

std::vector<OsuColumn> osu_figures(const Row& row, bool full) {
    const auto family = row.benchmark.family;
    if (family == Family::nonblocking && full) {
        return {{"Overall(us)", "overall"},   {"Compute(us)", "compute"},
                {"Coll. Init(us)", "post"},   {"MPI_Test(us)", ""},
                {"MPI_Wait(us)", "wait"},     {"Pure Comm.(us)", "latency"},
                {"Min Comm.(us)", "fastest"}, {"Max Comm.(us)", "slowest"},
                {"Overlap(%)", "overlap"}};
    }
    if (family == Family::nonblocking) {
        return {{"Overall(us)", "overall"},
                {"Compute(us)", "compute"},
                {"Pure Comm.(us)", "latency"},
                {"Overlap(%)", "overlap"}};
    }
    if (family == Family::collective && full) {
        return {{"Avg Latency(us)", "latency"},
                {"Min Latency(us)", "fastest"},
                {"Max Latency(us)", "slowest"}};
    }
    const auto headline = row.outcome.figures.front().metric;
    if (headline == "message_rate") return {{"MB/s", "bandwidth"}, {"Messages/s", "message_rate"}};
    if (headline == "bandwidth") return {{"Bandwidth (MB/s)", "bandwidth"}};
    return {{family == Family::one_sided ? "Latency (us)" : "Avg Latency(us)", "latency"}};
}

Columns osu_columns(const Row& row, const Options& options) {
    Columns columns;
    const auto add = [&](const OsuColumn& column) {
        const auto* figure = figure_named(row, column.metric);
        columns.push_back({std::string(column.title),
                           fmt::format("{:.2f}", figure != nullptr ? figure->value : 0.0), 20});
    };
    if (row.benchmark.has_size() || row.benchmark.family == Family::one_sided) {
        const auto bytes = row.benchmark.has_size() ? row.bytes : atomic_operand_bytes;
        columns.push_back({"Size", std::to_string(bytes), 10, true});
    }
    for (const auto& column : osu_figures(row, options.full)) add(column);
    if (options.full && row.benchmark.family == Family::collective) {
        columns.push_back({"Iterations", std::to_string(row.outcome.iterations), 12});
    }
    if (options.long_tail && figure_named(row, "p50") != nullptr) {
        add({"P50 Tail Lat(us)", "p50"});
        add({"P90 Tail Lat(us)", "p90"});
        add({"P99 Tail Lat(us)", "p99"});
    }
    columns.front().title.insert(0, "# ");
    columns.front().align_left = true;
    return columns;
}

}  // namespace

std::string table_heading(const Row& first, const Options& options) {
    const auto& benchmark = first.benchmark;
    if (!options.osu_table) {
        return fmt::format("\n{}: {} ({} on {})\n{}", benchmark.name, benchmark.summary,
                           counted(first.ranks, "rank"), printable(fold_hostlist(first.hosts)),
                           table_line(own_columns(first, options), &Column::title));
    }
    // Parsers expect a version: this is the one whose layout is followed.
    auto heading = fmt::format("\n# OSU {} Test v7.4\n# Measured by fabscope-bench {}\n",
                               benchmark.osu_title, FABSCOPE_VERSION);
    if (benchmark.family == Family::startup) return heading;
    return heading + table_line(osu_columns(first, options), &Column::title);
}

std::string table_row(const Row& row, const Options& options) {
    if (!options.osu_table) return table_line(own_columns(row, options), &Column::text);
    if (row.benchmark.family != Family::startup) {
        return table_line(osu_columns(row, options), &Column::text);
    }
    const auto ms = [&](std::string_view metric) { return figure_named(row, metric)->value / 1e3; };
    return fmt::format("nprocs: {}, min: {:.0f} ms, max: {:.0f} ms, avg: {:.0f} ms\n", row.ranks,
                       ms("fastest"), ms("slowest"), ms("latency"));
}

}  // namespace fabscope::bench
