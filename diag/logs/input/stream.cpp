#include "diag/logs/input/stream.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <memory>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/utf8_converter.hpp"

namespace fabscope::diag {
namespace {

constexpr std::size_t chunk_bytes = 64 << 10;

class Inflater {
public:
    explicit Inflater(Stream source) : source_(std::move(source)) {
        constexpr int gzip_window = 16 + MAX_WBITS;
        if (inflateInit2(&state_, gzip_window) != Z_OK) throw Error("cannot start zlib");
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&state_); }

    std::size_t read(std::span<char> buffer) {
        state_.next_out = reinterpret_cast<Bytef*>(buffer.data());
        state_.avail_out = static_cast<uInt>(buffer.size());
        while (state_.avail_out == buffer.size()) {
            if (status_ != Z_OK && status_ != Z_STREAM_END && status_ != Z_BUF_ERROR) {
                throw InputError("its gzip data is damaged");
            }
            if (state_.avail_in == 0 && status_ != Z_OK && !refill()) break;
            if (status_ == Z_STREAM_END && !start_next_member()) continue;
            status_ = inflate(&state_, Z_NO_FLUSH);
        }
        return buffer.size() - state_.avail_out;
    }

private:
    bool refill() {
        state_.next_in = reinterpret_cast<Bytef*>(input_.data());
        state_.avail_in = static_cast<uInt>(source_(input_));
        if (state_.avail_in == 0 && status_ != Z_STREAM_END)
            throw InputError("its gzip data is cut short");
        return state_.avail_in > 0;
    }

    /// Members may be joined end to end, and tapes pad the last with zeros.
    bool start_next_member() {
        for (; state_.avail_in > 0 && *state_.next_in == 0; --state_.avail_in) ++state_.next_in;
        return state_.avail_in > 0 && inflateReset(&state_) == Z_OK;
    }

    Stream source_;
    std::vector<char> input_ = std::vector<char>(chunk_bytes);
    z_stream state_{};
    int status_ = Z_OK;
};

class Utf16Decoder {
public:
    Utf16Decoder(Stream source, const char* encoding)
        : source_(std::move(source)), converter_(Utf8Converter::from(encoding)) {
        if (!converter_) throw InputError("it is UTF-16: save it as UTF-8");
    }

    std::size_t read(std::span<char> buffer) {
        while (utf8_.empty()) {
            const auto held = utf16_.size();
            utf16_.resize(held + chunk_bytes);
            utf16_.resize(held + source_({utf16_.data() + held, chunk_bytes}));
            if (utf16_.size() == held) return 0;
            convert();
        }
        return move_front(utf8_, buffer);
    }

private:
    void convert() {
        std::string_view rest = utf16_;
        while (converter_->convert(rest, utf8_) == Utf8Converter::End::invalid_bytes &&
               rest.size() >= 2) {
            rest.remove_prefix(2);  // A lone surrogate.
        }
        utf16_.erase(0, utf16_.size() - rest.size());
    }

    Stream source_;
    std::optional<Utf8Converter> converter_;
    std::string utf16_;
    std::string utf8_;
};

/// Null for text that is not UTF-16. With no byte order mark, ASCII shows as every other byte 0.
const char* utf16_encoding(std::string_view head) {
    if (head.starts_with("\xff\xfe")) return "UTF-16LE";
    if (head.starts_with("\xfe\xff")) return "UTF-16BE";
    std::array<std::size_t, 2> zeros{};
    for (std::size_t index = 0; index < head.size(); ++index)
        zeros[index % 2] += head[index] == '\0' ? 1 : 0;
    const auto [few, many] = std::minmax(zeros[0], zeros[1]);
    if (many <= head.size() / 4 || few > many / 16) return nullptr;
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

Stream preceded_by(std::string start, Stream rest) {
    return [start = std::move(start), given = std::size_t{0},
            rest = std::move(rest)](std::span<char> buffer) mutable {
        if (given == start.size()) return rest(buffer);
        const auto count = start.copy(buffer.data(), buffer.size(), given);
        given += count;
        return count;
    };
}

}  // namespace

std::size_t move_front(std::string& from, std::span<char> to) {
    const auto count = from.copy(to.data(), to.size());
    from.erase(0, count);
    return count;
}

Stream stream_of_text(std::string_view text) {
    return [text](std::span<char> buffer) mutable {
        const auto count = text.copy(buffer.data(), buffer.size());
        text.remove_prefix(count);
        return count;
    };
}

Stream stream_of_descriptor(int descriptor) {
    // A terminal would ask for a second Ctrl-D if it were read again after its end.
    return [descriptor, ended = false](std::span<char> buffer) mutable -> std::size_t {
        while (!ended) {
            const auto count = ::read(descriptor, buffer.data(), buffer.size());
            if (count > 0) return count;
            if (count < 0 && errno != EINTR)
                throw InputError(std::generic_category().message(errno));
            ended = count == 0;
        }
        return 0;
    };
}

std::string peek(Stream& stream, std::size_t count) {
    std::string head;
    std::size_t size = 0;
    std::exception_ptr failure;
    try {
        for (std::size_t more = 1; more > 0 && size < count; size += more) {
            // Room is zeroed, and most files are short.
            if (size == head.size())
                head.resize(std::min(count, std::max(2 * size, chunk_bytes / 4)));
            more = stream(std::span(head).subspan(size));
        }
    } catch (const InputError&) {
        failure = std::current_exception();
    }
    head.resize(size);
    const bool ended = size < count;
    stream = preceded_by(head, [failure, ended, rest = std::move(stream)](std::span<char> buffer) {
        if (failure) std::rethrow_exception(failure);
        return ended ? 0 : rest(buffer);
    });
    return head;
}

Stream with_other_start(Stream stream, std::size_t count, std::string start) {
    std::vector<char> skipped(std::min(count, chunk_bytes));
    for (std::size_t more = 1; more > 0 && count > 0; count -= more)
        more = stream(std::span(skipped).first(std::min(count, skipped.size())));
    return preceded_by(std::move(start), std::move(stream));
}

Stream gunzipped(Stream compressed) {
    const auto inflater = std::make_shared<Inflater>(std::move(compressed));
    return [inflater](std::span<char> buffer) { return inflater->read(buffer); };
}

Stream without_utf16(Stream stream, std::string_view head) {
    const char* encoding = utf16_encoding(head);
    if (encoding == nullptr) return stream;
    const auto decoder = std::make_shared<Utf16Decoder>(std::move(stream), encoding);
    return [decoder](std::span<char> buffer) { return decoder->read(buffer); };
}

}  // namespace fabscope::diag
