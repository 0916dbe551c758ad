#include "readiness/live/batch.h"

extern "C" {
#include "access/detoast.h"
#include "access/tupmacs.h"
}

namespace mvrewrite {
namespace {

// A length takes one byte, unless that byte is one of these.
constexpr uint8 null_mark = 255;
constexpr uint8 long_mark = 254; // four bytes of length follow

template <class T>
T load(const char *place) {
    T value;
    memcpy(&value, place, sizeof(T));
    return value;
}

[[gnu::hot]] void append_bytes(StringInfo batch, const void *bytes, uint32 length) {
    int most = static_cast<int>(length + 1 + sizeof(length));
    if (batch->len + most >= batch->maxlen)
        enlargeStringInfo(batch, most);
    char *end = batch->data + batch->len;
    *end++ = static_cast<char>(Min(length, long_mark));
    if (length >= long_mark) {
        memcpy(end, &length, sizeof(length));
        end += sizeof(length);
    }
    memcpy(end, bytes, length);
    batch->len = static_cast<int>(end + length - batch->data);
}

Bytes payload_of(Bytes encoded) {
    auto mark = static_cast<uint8>(encoded[0]);
    if (mark == long_mark)
        return {encoded.data() + 1 + sizeof(uint32), load<uint32>(encoded.data() + 1)};
    return {encoded.data() + 1, mark == null_mark ? 0U : mark};
}

} // namespace

[[gnu::hot]] void start_batch(StringInfo batch, std::span<const AttrNumber> columns) {
    auto count = static_cast<AttrNumber>(columns.size());
    appendBinaryStringInfo(batch, reinterpret_cast<const char *>(&count), sizeof(count));
    appendBinaryStringInfo(batch, reinterpret_cast<const char *>(columns.data()),
                           static_cast<int>(columns.size_bytes()));
}

[[gnu::hot]] bool append_value(StringInfo batch, Form_pg_attribute type, Datum value,
                               bool is_null) {
    if (is_null) {
        appendStringInfoCharMacro(batch, static_cast<char>(null_mark));
    } else if (type->attbyval) {
        Datum stored = 0;
        store_att_byval(&stored, value, type->attlen);
        append_bytes(batch, &stored, type->attlen);
    } else if (type->attlen > 0) {
        append_bytes(batch, DatumGetPointer(value), type->attlen);
    } else {
        auto *whole = reinterpret_cast<varlena *>(DatumGetPointer(value));
        if (VARATT_IS_EXTERNAL(whole) || !VARATT_IS_SHORT(whole)) {
            if (toast_raw_datum_size(value) > largest_logged_value)
                return false;
            whole = pg_detoast_datum_packed(whole);
        }
        append_bytes(batch, VARDATA_ANY(whole), VARSIZE_ANY_EXHDR(whole));
        if (PointerGetDatum(whole) != value)
            pfree(whole);
    }
    return true;
}

Bytes take_value(Bytes &values) {
    Bytes payload = payload_of(values);
    Bytes value(values.data(), payload.data() + payload.size());
    values.remove_prefix(value.size());
    return value;
}

Datum decode_value(Bytes value, Form_pg_attribute type, bool *is_null) {
    *is_null = static_cast<uint8>(value[0]) == null_mark;
    if (*is_null)
        return 0;
    Bytes payload = payload_of(value);
    if (type->attlen > 0 && payload.size() != static_cast<Size>(type->attlen))
        elog(ERROR, "a logged value does not have the length of its type");
    if (type->attbyval) {
        Datum stored = 0;
        memcpy(&stored, payload.data(), payload.size());
        return fetch_att(&stored, true, type->attlen);
    }
    Size header = type->attlen > 0 ? 0 : VARHDRSZ;
    auto *copy = static_cast<char *>(palloc(header + payload.size()));
    if (header != 0)
        SET_VARSIZE(copy, header + payload.size());
    memcpy(copy + header, payload.data(), payload.size());
    return PointerGetDatum(copy);
}

BatchReader::BatchReader(Bytes batch)
    : columns_(batch.data() + sizeof(AttrNumber),
               load<AttrNumber>(batch.data()) * sizeof(AttrNumber)),
      rows_(columns_.data() + columns_.size(), batch.data() + batch.size()) {}

int BatchReader::position_of(AttrNumber column) const {
    for (int i = 0; i < width(); i++)
        if (load<AttrNumber>(columns_.data() + i * sizeof(AttrNumber)) == column)
            return i;
    return -1;
}

bool BatchReader::read_row(std::span<Bytes> values) {
    bool deleted = rows_[0] != 0;
    rows_.remove_prefix(1);
    for (Bytes &value : values)
        value = take_value(rows_);
    return deleted;
}

} // namespace mvrewrite
