// A cost function that claims to be built for another version of the headers.
#include "mvrewrite/plugin.h"

MVREWRITE_PLUGIN() {
    using namespace mvrewrite;
    CostFunction function{{}, [](const CostContext &context) { return context.make_costs(); }};
    function.abi = 999;
    publish("from_the_future", function);
}
