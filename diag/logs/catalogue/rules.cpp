#include "diag/logs/catalogue/rules.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/toml.hpp"
#include "base/toml_depth.hpp"

namespace fabscope::diag {
namespace {

/// Reads the keys of one table, and remembers which were asked for so as to refuse the rest.
class RuleTable {
public:
    /// `lists` are the file's, or null.
    RuleTable(const toml::table& table, const toml::table* lists) : table_(table), lists_(lists) {}

    void read(const char* key, std::string& text) {
        if (const auto* node = find(key)) text = text_of(*node, key);
    }
    void read(const char* key, std::optional<std::string>& text) {
        if (const auto* node = find(key)) text = text_of(*node, key);
    }
    void read(const char* key, bool& flag) {
        const auto* node = find(key);
        if (node == nullptr) return;
        if (!node->is_boolean()) throw InputError(fmt::format("{} must be true or false", key));
        flag = node->as_boolean()->get();
    }
    void read(const char* key, Strings& texts) {
        const auto* node = find(key);
        if (node == nullptr) return;
        texts.clear();
        if (!node->is_array()) return add_texts(*node, key, texts);
        for (const auto& element : *node->as_array()) add_texts(element, key, texts);
    }
    void read(const char* key, std::vector<Pattern>& patterns) {
        Strings expressions;
        read(key, expressions);
        patterns = std::vector<Pattern>(expressions.begin(), expressions.end());
    }
    template <NamedEnum Enum>
    void read(const char* key, Enum& value) {
        std::string name(name_of(value));
        read(key, name);
        const auto named = enum_named<Enum>(name);
        const auto names = names_of(value);
        if (!named) {
            throw InputError(
                fmt::format("{} must be one of {}", key, join({names.begin(), names.end()}, ", ")));
        }
        value = *named;
    }

    void refuse_other_keys() const {
        for (const auto& entry : table_) {
            const auto key = entry.first.str();
            if (contains(known_, key)) continue;
            const auto meant = closest_word(key, known_);
            throw InputError(fmt::format("'{}' is not a key of a rule{}", key,
                                         meant ? fmt::format("; did you mean '{}'?", *meant) : ""));
        }
    }

private:
    const toml::node* find(const char* key) {
        known_.emplace_back(key);
        return table_.get(key);
    }
    static std::string text_of(const toml::node& node, const char* key) {
        if (!node.is_string()) throw InputError(fmt::format("{} must be quoted text", key));
        return node.as_string()->get();
    }
    /// An element is a text, or `{ list = "NAME" }`.
    void add_texts(const toml::node& element, const char* key, Strings& texts) const {
        const auto* table = element.as_table();
        const auto* name = table != nullptr && table->size() == 1 ? table->get("list") : nullptr;
        if (name == nullptr) return texts.push_back(text_of(element, key));
        const auto wanted = text_of(*name, "list");
        const auto* list = lists_ == nullptr ? nullptr : lists_->get_as<toml::array>(wanted);
        if (list == nullptr) throw InputError(fmt::format("[lists] has no list '{}'", wanted));
        for (const auto& text : *list) texts.push_back(text_of(text, key));
    }

    const toml::table& table_;
    const toml::table* lists_;
    Strings known_;
};

const Rule* first_with(const std::string& id, const std::vector<Rule>& rules) {
    return find_where(rules, [&](const Rule& rule) { return rule.id == id; });
}

Rule inherited(const std::string& id, Tier tier, const std::vector<Rule>& earlier) {
    const auto* first = first_with(id, earlier);
    if (first == nullptr) return {.id = id, .tier = tier};
    if (tier != (first->tier <= Tier::warning ? Tier::reason : first->tier)) {
        throw InputError(
            fmt::format("{} is already another kind of rule, at {}", id, first->source));
    }
    Rule rule = *first;
    rule.needs = rule.unless_seen = rule.unless_after = rule.greater = rule.examples = {};
    rule.repeated = rule.listed = rule.last_line = false;
    rule.unions.reset();
    return rule;
}

void read_words(RuleTable& table, Rule& rule) {
    table.read("summary", rule.summary);
    table.read("fix", rule.fix);
    table.read("check", rule.check);
}

void read_patterns(RuleTable& table, Rule& rule) {
    table.read("match", rule.match);
    table.read("unless", rule.unless);
    table.read("details", rule.details);
    table.read("before", rule.before);
    table.read("after", rule.after);
    table.read("examples", rule.examples);
}

/// Whether the words do without any capture: each placeholder has a text for none, or is in
/// brackets.
bool stands_alone(std::string words) {
    static const Pattern optional(R"(\[[^\]]*\]|\{\w+\|[^}]*\})");
    optional.replace_in(words, "");
    return words.find('{') == words.npos;
}

Rule read_clue(RuleTable table, const std::vector<Rule>& earlier) {
    std::string id;
    table.read("id", id);
    const auto* first = first_with(id, earlier);
    if (first == nullptr || first->tier > Tier::warning || id == unknown_id)
        throw InputError(fmt::format("a clue needs the id of a known cause, and '{}' is none", id));
    Rule cause{.id = id,
               .confidence = Confidence::likely,
               // The analysers read lines of their own rules.
               .blame = first->blame > Blame::nobody ? Blame::printer : first->blame,
               .explains = first->explains,
               .summary = stands_alone(first->summary) ? first->summary : first->title,
               .fix = first->fix,
               .check = first->check};
    table.read("tier", cause.tier);
    if (cause.tier > Tier::symptom) throw InputError("a clue's tier must be reason or symptom");
    read_words(table, cause);

    Rule clue{.id = std::string(clue_id), .tier = Tier::fact};
    read_patterns(table, clue);
    table.read("unless_seen", clue.unless_seen);
    table.refuse_other_keys();
    if (clue.match.empty()) throw InputError(id + " has nothing to match");
    clue.suggests = std::make_shared<const Rule>(std::move(cause));
    return clue;
}

Rule read_advice(RuleTable table) {
    Rule advice{.id = std::string(advice_id), .tier = Tier::fact};
    table.read("id", advice.advises);
    table.read("match", advice.match);
    table.read("unless", advice.unless);
    table.read("fix", advice.fix);
    table.read("check", advice.check);
    table.read("examples", advice.examples);
    table.refuse_other_keys();
    if (advice.advises.empty() || advice.match.empty() ||
        (advice.fix.empty() && advice.check.empty()))
        throw InputError("advice needs an id, a match, and a fix or a check");
    return advice;
}

/// A message counts only where one stands, after a prefix or a pid, and not within a sentence.
Rule read_translation(RuleTable table) {
    static const Pattern backslash(R"(\\)");
    std::string english;
    Strings messages;
    table.read("english", english);
    table.read("messages", messages);
    table.refuse_other_keys();
    if (english.empty() || english.find_first_of("\r\n") != english.npos || messages.empty())
        throw InputError("a translation needs one line of english, and its messages");
    for (auto& message : messages) message = RE2::QuoteMeta(message);
    backslash.replace_in(english, R"(\\\\)");
    return {.id = std::string(translation_id),
            .tier = Tier::fact,
            .match = {Pattern(fmt::format(
                R"((^ *|[:\]>-] *(?:\d+ )?|\dZ |[('"]|，)(?:{})(\s*$|  | ?[(./]|[):,'"]|。))",
                join(messages, "|")))},
            .rewrite = R"(\1)" + english + R"(\2)"};
}

Rule read_rule(RuleTable table, Tier tier, const std::vector<Rule>& earlier) {
    std::string id;
    table.read("id", id);
    if (id.empty()) throw InputError("a rule needs an id");
    Rule rule = inherited(id, tier, earlier);
    if (tier == Tier::reason) {
        table.read("tier", rule.tier);
        table.read("variant", rule.variant);
        table.read("confidence", rule.confidence);
        table.read("blame", rule.blame);
        table.read("explains", rule.explains);
        table.read("needs", rule.needs);
        table.read("unless_seen", rule.unless_seen);
        table.read("unless_after", rule.unless_after);
        table.read("repeated", rule.repeated);
        table.read("last_line", rule.last_line);
    }
    if (tier == Tier::reason || tier == Tier::consequence) {
        table.read("survivable", rule.survivable);
        table.read("incidental", rule.incidental);
        table.read("at_start", rule.at_start);
        table.read("tolerated", rule.tolerated);
        table.read("in_order", rule.in_order);
        table.read("dispensable", rule.dispensable);
        table.read("from_outside", rule.from_outside);
        rule.tolerated |= rule.in_order;
        rule.survivable |= rule.last_line || rule.incidental || rule.tolerated || rule.dispensable;
    }
    if (tier >= Tier::harmless) table.read("hides", rule.hides);
    if (tier == Tier::fact) {
        table.read("once", rule.once);
        table.read("at_end", rule.at_end);
        table.read("unless_after", rule.unless_after);
    }
    table.read("listed", rule.listed);
    table.read("greater", rule.greater);
    table.read("title", rule.title);
    read_words(table, rule);
    read_patterns(table, rule);
    table.refuse_other_keys();
    if (rule.match.empty() && !rule.variant) throw InputError(id + " has nothing to match");
    if (!rule.greater.empty() && (rule.greater.size() != 2 || reads_only_the_end(rule)))
        throw InputError("greater takes two captures' names, and no last_line or at_end");
    if (rule.last_line && !(rule.before.empty() && rule.after.empty()))
        throw InputError("a last_line rule reads no lines before or after");
    if (rule.summary.empty()) rule.summary = rule.title;
    if (rule.summary.empty() && tier != Tier::fact) throw InputError(id + " needs a summary");
    return rule;
}

Tier tier_of_section(std::string_view name) {
    if (name == "cause") return Tier::reason;
    const auto tier = enum_named<Tier>(name);
    if (tier && *tier >= Tier::consequence) return *tier;
    throw InputError(
        fmt::format("'{}' is not [[cause]], [[clue]], [[consequence]], [[harmless]], [[fact]], "
                    "[[advice]], [[translation]] or [lists]",
                    name));
}

/// What reads each table of a section, given the rules before it.
std::function<Rule(const RuleTable&)> reader_of(std::string_view section,
                                                const std::vector<Rule>& earlier) {
    if (section == "advice") return read_advice;
    if (section == "translation") return read_translation;
    if (section == "clue")
        return [&earlier](const RuleTable& table) { return read_clue(table, earlier); };
    return [&earlier, tier = tier_of_section(section)](const RuleTable& table) {
        return read_rule(table, tier, earlier);
    };
}

void widen_anchors(Rule& rule) {
    for (auto* patterns : {&rule.match, &rule.unless, &rule.details, &rule.before, &rule.after}) {
        for (auto& pattern : *patterns) {
            if (mentions(pattern.expression(), "^"))
                pattern = Pattern::of_printed_line(pattern.expression());
        }
    }
}

}  // namespace

bool fits_its_numbers(const Rule& rule, const Captures& captures) {
    if (rule.greater.empty()) return true;
    const auto number = [&](const std::string& name) {
        return to_number<std::uint64_t>(captures[name]);
    };
    const auto lesser = number(rule.greater.back());
    return lesser && number(rule.greater.front()) > lesser;
}

const Pattern* pattern_in(std::string_view line, const Rule& rule) {
    const auto is_found = [&](const Pattern& pattern) { return pattern.found_in(line); };
    if (rule.unions) {
        const bool holds = is_found(rule.unions->match) && !is_found(rule.unions->unless);
        if (!holds) return nullptr;
        // If no other is in the line, the last is.
        return &*std::find_if(rule.match.begin(), std::prev(rule.match.end()), is_found);
    }
    const auto* pattern = find_where(rule.match, is_found);
    return pattern == nullptr || std::ranges::any_of(rule.unless, is_found) ? nullptr : pattern;
}

Captures captures_in(std::string_view line, const Pattern& pattern, const Rule& rule) {
    Captures captures;
    pattern.capture(line, captures);
    for (const auto& detail : rule.details) detail.capture(line, captures);
    return captures;
}

void parse_rules(std::string_view name, std::string_view toml, std::vector<Rule>& rules) {
    std::string place(name);
    const auto move_to = [&](const toml::source_region& region) {
        place = fmt::format("{}:{}", name, region.begin.line);
    };
    try {
        check_toml_depth(toml);
        const auto file = toml::parse(toml);
        const auto* lists = file.get_as<toml::table>("lists");
        for (const auto& [key, section] : file) {
            if (&section == lists) continue;
            move_to(section.source());
            const auto read = reader_of(key.str(), rules);
            if (!section.is_array_of_tables())
                throw InputError(fmt::format("write [[{}]]", key.str()));
            for (const auto& table : *section.as_array()) {
                move_to(table.source());
                rules.push_back(read({*table.as_table(), lists}));
                rules.back().source = place;
            }
        }
    } catch (const toml::parse_error& error) {
        move_to(error.source());
        throw InputError(printable(fmt::format("{}: {}", place, error.description())));
    } catch (const InputError& error) {
        throw InputError(printable(fmt::format("{}: {}", place, error.what())));
    }
}

std::vector<Rule> built_in_rules() {
    struct RuleFile {
        std::string_view name;
        std::string_view toml;
    };
    std::vector<Rule> rules;
    for (const RuleFile& file : std::initializer_list<RuleFile>{
#include "built_in_rules.inc"
         }) {
        parse_rules(file.name, file.toml, rules);
    }
    for (auto& rule : rules) {
        widen_anchors(rule);
        if (reads_only_the_end(rule)) rule.unions = {union_of(rule.match), union_of(rule.unless)};
    }
    return rules;
}

}  // namespace fabscope::diag
