#include "catalog/options.h"

#include "pg/catalog_row.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_seclabel.h"
#include "commands/seclabel.h"
#include "utils/timestamp.h"
}

// A label reads "disabled", or "enabled[, live][, refresh every INTERVAL]".
namespace mvrewrite {
namespace {

constexpr std::string_view live_words = ", live";
constexpr std::string_view schedule_words = ", refresh every ";

ObjectAddress address_of(Oid view) {
    return {RelationRelationId, view, 0};
}

bool consume(std::string_view &text, std::string_view words) {
    if (!text.starts_with(words))
        return false;
    text.remove_prefix(words.size());
    return true;
}

const char *label_of(const EnrolmentOptions &options) {
    if (!options.enabled)
        return "disabled";
    const char *label = psprintf("enabled%s", options.live ? live_words.data() : "");
    if (!options.refresh_every)
        return label;
    // With every sign written out, this reads the same under any IntervalStyle.
    const Interval &every = *options.refresh_every;
    return psprintf("%s%s%+d months %+d days %+lld microseconds", label, schedule_words.data(),
                    every.month, every.day, static_cast<long long>(every.time));
}

} // namespace

EnrolmentOptions parse_options(const char *label) {
    std::string_view rest = label;
    EnrolmentOptions options;
    if (rest == "disabled") {
        options.enabled = false;
        return options;
    }
    bool well_formed = consume(rest, "enabled");
    options.live = consume(rest, live_words);
    if (well_formed && consume(rest, schedule_words))
        options.refresh_every = *DatumGetIntervalP(
            DirectFunctionCall3(interval_in, CStringGetDatum(pnstrdup(rest.data(), rest.size())),
                                ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
    else if (!well_formed || !rest.empty())
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("\"%s\" is not a valid mvrewrite label", label),
                errhint("Use mvrewrite.enable() or mvrewrite.disable()."));
    return options;
}

std::optional<EnrolmentOptions> stored_options(Oid view) {
    ObjectAddress address = address_of(view);
    const char *label = GetSecurityLabel(&address, label_provider);
    return label != nullptr ? std::optional(parse_options(label)) : std::nullopt;
}

void store_options(Oid view, const std::optional<EnrolmentOptions> &options) {
    ObjectAddress address = address_of(view);
    SetSecurityLabel(&address, label_provider, options ? label_of(*options) : nullptr);
    CommandCounterIncrement();
}

List *views_with_options() {
    ScanKeyData key;
    ScanKeyInit(&key, Anum_pg_seclabel_provider, BTEqualStrategyNumber, F_TEXTEQ,
                CStringGetTextDatum(label_provider));
    Relation labels = table_open(SecLabelRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(labels, InvalidOid, false, nullptr, 1, &key);
    List *views = NIL;
    while (HeapTuple tuple = systable_getnext(scan))
        views = lappend_oid(views, form_of<FormData_pg_seclabel>(tuple).objoid);
    systable_endscan(scan);
    table_close(labels, AccessShareLock);
    return views;
}

} // namespace mvrewrite
