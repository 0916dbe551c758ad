// A text in shared memory, cut at a character's boundary if it is too long.
#pragma once

#include "pg/server.h"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace mvrewrite {

template <int Size>
class ClippedText {
public:
    void set(const char *text) {
        int length = text == nullptr ? 0 : static_cast<int>(strnlen(text, Size));
        length = pg_mbcliplen(text, length, Size - 1);
        *std::copy_n(text, length, bytes_.begin()) = '\0';
    }
    const char *copy() const { return bytes_[0] == '\0' ? nullptr : pstrdup(bytes_.data()); }

private:
    std::array<char, Size> bytes_;
};

} // namespace mvrewrite
