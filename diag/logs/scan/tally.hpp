#pragma once

// What is kept of the logs once they have been read.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "diag/logs/catalogue/rules.hpp"
#include "diag/logs/text/file_kind.hpp"
#include "diag/logs/text/record.hpp"

namespace fabscope::diag {

/// The lines of one process that matched one rule with the same captures: the first, and a count.
struct Sighting {
    const Rule* rule = nullptr;
    std::string host;
    /// 0 if the line does not say.
    std::uint32_t pid = 0;
    FileKind file_kind = FileKind::job_log;
    Captures captures;

    // These are no part of a sighting's identity where it has a pid, so they may change in a set.
    mutable std::shared_ptr<const std::string> file;
    mutable std::string text;
    mutable Clock clock = Clock::none;
    mutable double seconds = 0;
    mutable double last_seconds = 0;
    mutable std::uint64_t line = 0;
    mutable std::uint64_t last_line = 0;
    mutable std::uint64_t count = 1;
    /// Where `text` stands in the file as it was given. The other two count the lines as the job
    /// printed them, before any was wrapped.
    mutable std::uint64_t quoted_line = 0;

    std::optional<int> number(std::string_view name) const {
        return to_number<int>(captures[name]);
    }
    bool same_process(const Sighting& other) const {
        return pid != 0 && pid == other.pid && host == other.host;
    }
};

/// A line as a finding quotes it, safe to show.
Evidence evidence_of(const Sighting& line);

/// A strict order: by time where lines have one, then by file name and line.
bool sorts_before(const Sighting* one, const Sighting* other);

/// Whether both are first seen in one file, and in this order.
inline bool is_above(const Sighting& one, const Sighting& other) {
    return *one.file == *other.file && one.line < other.line;
}

/// The first line in each file of some kind of sighting.
class FirstLines {
public:
    void add(const Sighting& sighting) {
        auto& first = lines_.try_emplace(*sighting.file, sighting.line).first->second;
        first = std::min(first, sighting.line);
    }
    /// Whether the sighting's file has one, on its line or above.
    bool reach(const Sighting& sighting) const {
        const auto first = lines_.find(*sighting.file);
        return first != lines_.end() && first->second <= sighting.line;
    }

private:
    std::map<std::string_view, std::uint64_t> lines_;
};

/// The last line in each file of some kind of sighting.
class LastLines {
public:
    void add(const Sighting& sighting, std::uint64_t line) {
        auto& last = lines_[*sighting.file];
        last = std::max(last, line);
    }
    /// 0 if that file has none.
    std::uint64_t in_file_of(const Sighting& sighting) const {
        const auto last = lines_.find(*sighting.file);
        return last == lines_.end() ? 0 : last->second;
    }

private:
    std::map<std::string_view, std::uint64_t> lines_;
};

/// Sightings within a fixed budget of memory. Unless that runs out, the result does not depend on
/// the order in which they arrive.
class Tally {
public:
    struct ByIdentity {
        bool operator()(const Sighting& one, const Sighting& other) const;
    };
    using Sightings = std::set<Sighting, ByIdentity>;

    static constexpr std::size_t default_budget_bytes = std::size_t{96} << 20;

    explicit Tally(std::size_t budget_bytes = default_budget_bytes) : budget_bytes_(budget_bytes) {}

    /// Returns the sighting that now counts this one. Past the budget that is another of the same
    /// rule, so a cause is never lost, only its further hosts and details.
    const Sighting& add(Sighting sighting);
    /// Empties `other`.
    void absorb(Tally& other);

    const Sightings& sightings() const { return sightings_; }
    std::size_t bytes() const { return bytes_; }
    bool overflowed() const { return overflowed_; }

private:
    struct Share {
        std::size_t bytes = 0;
        const Sighting* first = nullptr;
    };

    Sightings sightings_;
    std::map<std::pair<const Rule*, FileKind>, Share> shares_;
    std::size_t budget_bytes_;
    std::size_t bytes_ = 0;
    bool overflowed_ = false;
};

}  // namespace fabscope::diag
