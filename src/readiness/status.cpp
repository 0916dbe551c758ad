#include "readiness/status.h"

#include "catalog/view_inputs.h"
#include "expr/recorded_settings.h"
#include "pg/catalog_row.h"
#include "readiness/record.h"

namespace mvrewrite {

Reason why_not_enrolled(Oid view) {
    Watch unused;
    if (Reason refusal = inputs_of_view(view, unused).refusal)
        return refusal;
    const char *fix =
        psprintf("SELECT mvrewrite.enable(%s)", quote_literal_cstr(qualified_name(view)));
    if (!stored_options(view).value_or(EnrolmentOptions{}).enabled)
        return {"disabled", "the view was disabled", fix};
    return {"not_enrolled", "the view is not enrolled", fix};
}

ViewStatus view_status(Oid view, Snapshot snapshot) {
    ViewStatus status;
    status.options = stored_options(view).value_or(EnrolmentOptions{});
    const RefreshRecord *refresh = find_record(view, snapshot);
    status.enrolled = refresh != nullptr;
    if (refresh == nullptr) {
        status.why_not_enrolled = why_not_enrolled(view);
    } else if (refresh->fill != Fill::None) {
        status.settings = describe_settings(refresh->setting_values, refresh->settings);
        status.refreshed_at = refresh->time;
        assess_view(view, snapshot, 0, &status.stale_since);
    }
    return status;
}

} // namespace mvrewrite
