// The benchmark's client. It lets several contenders take turns in short bursts, so that all meet
// the same noise, even on different servers. It prints a line for each round of turns, with every
// contender's microseconds per statement.
//
//     bench_driver SECONDS CLIENTS wall|cpu {CONNINFO SETUP BEFORE SQL PARAMETERS}...
//
// SETUP runs once on each connection, and BEFORE ahead of each turn; neither is timed. An empty SQL
// stands for the prepared statement "bench", with the tab-separated PARAMETERS. In SQL, ######## is
// replaced by a new number each time. With cpu, what is timed is the processor time of the
// backends.

#include <libpq-fe.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int first_field = 4;
constexpr int fields_per_contender = 5;
constexpr std::string_view counter = "########";
constexpr int fewest_rounds = 3;
constexpr int warm_up_statements = 10; // the server tries custom plans for the first five

void check(PGconn *connection, PGresult *result) {
    const ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY) {
        std::fputs(PQerrorMessage(connection), stderr);
        std::_Exit(EXIT_FAILURE);
    }
    PQclear(result);
}

// On one core, a round trip does not depend on where the scheduler happened to put each backend.
void pin(int process) {
    static const int core = sched_getcpu();
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(process, sizeof cores, &cores);
}

class Contender {
public:
    Contender(char **fields, int clients, bool by_cpu) : before(fields[2]), sql(fields[3]) {
        for (char *value = std::strtok(fields[4], "\t"); value; value = std::strtok(nullptr, "\t"))
            parameters.push_back(value);
        for (int client = 0; client < clients; client++) {
            PGconn *connection = connections.emplace_back(PQconnectdb(fields[0]));
            check(connection, PQexec(connection, fields[1]));
            if (by_cpu)
                clock_getcpuclockid(PQbackendPID(connection), &cpu_clocks.emplace_back());
            if (clients == 1) {
                pin(0);
                pin(PQbackendPID(connection));
            }
        }
    }

    void warm_up() const {
        const auto end = Clock::now() + 200ms;
        for (int done = 0; done < warm_up_statements && Clock::now() < end; done++)
            take_turn(0ms);
    }

    // After BEFORE, each client runs one statement; otherwise as many as fit in the burst.
    double take_turn(Clock::duration burst) const {
        if (*before) {
            check(connections[0], PQexec(connections[0], before));
            burst = 0ms;
        }
        std::atomic<int> statements = 0;
        const double started = stopwatch();
        const auto end = Clock::now() + burst;
        auto client = [&](PGconn *connection) {
            do {
                execute(connection);
                statements++;
            } while (Clock::now() < end);
        };
        std::vector<std::jthread> others;
        for (size_t other = 1; other < connections.size(); other++)
            others.emplace_back(client, connections[other]);
        client(connections[0]);
        others.clear();
        return (stopwatch() - started) / statements;
    }

private:
    double stopwatch() const {
        if (cpu_clocks.empty())
            return Clock::now().time_since_epoch() / 1.0us;
        double microseconds = 0;
        for (const clockid_t clock : cpu_clocks) {
            timespec used{};
            clock_gettime(clock, &used);
            microseconds += used.tv_sec * 1e6 + used.tv_nsec / 1e3;
        }
        return microseconds;
    }

    std::string numbered_sql() const {
        static std::atomic<int> number = 10'000'000;
        std::string text = sql;
        if (const size_t place = text.find(counter); place != std::string::npos)
            text.replace(place, counter.size(), std::to_string(number++));
        return text;
    }

    void execute(PGconn *connection) const {
        check(connection, *sql ? PQexec(connection, numbered_sql().c_str())
                               : PQexecPrepared(connection, "bench", parameters.size(),
                                                parameters.data(), nullptr, nullptr, 0));
    }

    const char *before;
    const char *sql;
    std::vector<const char *> parameters;
    std::vector<PGconn *> connections;
    std::vector<clockid_t> cpu_clocks;
};

} // namespace

int main(int argc, char **argv) {
    if (argc <= first_field || (argc - first_field) % fields_per_contender != 0) {
        std::fputs("test/bench/run calls this program\n", stderr);
        return EXIT_FAILURE;
    }
    const int clients = std::atoi(argv[2]);
    std::vector<Contender> contenders;
    for (int field = first_field; field < argc; field += fields_per_contender)
        contenders.emplace_back(argv + field, clients, std::strcmp(argv[3], "cpu") == 0).warm_up();

    const auto end = Clock::now() + 1s * std::atof(argv[1]);
    for (int round = 0; round < fewest_rounds || Clock::now() < end; round++) {
        for (const Contender &contender : contenders)
            std::printf("%.3f ", contender.take_turn(clients == 1 ? 3ms : 30ms));
        std::puts("");
    }
}
