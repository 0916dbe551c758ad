// Declaring a function that SQL can call, and returning rows from it.
#pragma once

#include "pg/server.h"

extern "C" {
#include "funcapi.h"
#include "utils/timestamp.h"
}

// Starts the definition of a V1 function; its body sees `fcinfo`. 15 does not export it by itself.
#define MVREWRITE_SQL_FUNCTION(name)                                                               \
    _Pragma("GCC visibility push(default)") extern "C" {                                           \
        PG_FUNCTION_INFO_V1(name);                                                                 \
    }                                                                                              \
    _Pragma("GCC visibility pop") Datum name([[maybe_unused]] PG_FUNCTION_ARGS)

namespace mvrewrite {

// A value of a result row. A null string and an empty optional are NULL. int is integer, int64 is
// bigint or a timestamp, and an Oid serves for regclass too.
struct Field {
    Datum value = 0;
    bool is_null = false;

    Field(std::nullopt_t) : is_null(true) {}
    Field(bool truth) : value(BoolGetDatum(truth)) {}
    Field(int number) : value(Int32GetDatum(number)) {}
    Field(int64 number) : value(Int64GetDatum(number)) {}
    Field(Oid oid) : value(ObjectIdGetDatum(oid)) {}
    Field(double number) : value(Float8GetDatum(number)) {}
    Field(const char *text) : value(text ? CStringGetTextDatum(text) : 0), is_null(!text) {}
    Field(const Interval &interval) : value(PointerGetDatum(&interval)) {}
    template <class T>
    Field(const std::optional<T> &maybe) : Field(maybe ? Field(*maybe) : Field(std::nullopt)) {}
};

// The result of a set-returning function, which itself returns 0.
class ResultRows {
public:
    explicit ResultRows(FunctionCallInfo call)
        : result_(reinterpret_cast<ReturnSetInfo *>(call->resultinfo)) {
        InitMaterializedSRF(call, 0);
    }

    template <class... Values>
    void add(const Values &...values) const {
        if (result_->setDesc->natts != sizeof...(Values))
            elog(ERROR, "the function's SQL declaration does not match the mvrewrite library");
        std::array<Datum, sizeof...(Values)> datums;
        std::array<bool, sizeof...(Values)> nulls;
        for (std::size_t i = 0; Field field : {Field(values)...}) {
            datums[i] = field.value;
            nulls[i++] = field.is_null;
        }
        tuplestore_putvalues(result_->setResult, result_->setDesc, datums.data(), nulls.data());
    }

private:
    ReturnSetInfo *result_;
};

} // namespace mvrewrite
