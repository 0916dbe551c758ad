# CMakeLists.txt compiles; PGXS installs and runs installcheck. docs/testing.md lists the targets.
PG_CONFIG ?= pg_config
JOBS ?= $(shell nproc)
export PG_CONFIG JOBS

EXTENSION = mvrewrite
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --use-existing
REGRESS_PREP = installcheck-databases
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --use-existing --inputdir=test/isolation
EXTRA_CLEAN = build

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
include $(PGXS)

BUILD = build/pg$(MAJORVERSION)
HEADER_DIR = $(DESTDIR)$(includedir_server)/extension/mvrewrite
CMAKE_BUILD = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS) --target

.DEFAULT_GOAL = all
.PHONY: all configure plugins unit-tests bench-driver install-built uninstall-built installcheck-databases

# WERROR and TESTS keep their last value, so that alternating targets does not recompile.
configure:
	$(if $(PGXS),,$(error $(PG_CONFIG) finds no server headers; install them or set PG_CONFIG))
	@cmake -S . -B $(BUILD) --log-level=WARNING -DPG_CONFIG='$(PG_CONFIG)' \
	    $(if $(WERROR),-DWERROR=$(WERROR)) $(if $(TESTS),-DTESTS=$(TESTS)) >/dev/null

all: configure
	@$(CMAKE_BUILD) mvrewrite

plugins unit-tests bench-driver installcheck: TESTS = ON
plugins: configure
	@$(CMAKE_BUILD) plugins
unit-tests: configure
	@$(CMAKE_BUILD) $(or $(UNIT_TESTS),unit_tests)
bench-driver: configure
	@$(CMAKE_BUILD) bench_driver

install: install-built
install-built: all
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(datadir)/extension' '$(HEADER_DIR)'
	$(INSTALL_SHLIB) $(BUILD)/lib/mvrewrite.so '$(DESTDIR)$(pkglibdir)/'
	$(INSTALL_DATA) $(BUILD)/extension/mvrewrite--*.sql '$(DESTDIR)$(datadir)/extension/'
	$(INSTALL_DATA) src/plugin/include/mvrewrite/*.h '$(HEADER_DIR)/'

uninstall: uninstall-built
uninstall-built:
	rm -f '$(DESTDIR)$(pkglibdir)/mvrewrite.so' '$(DESTDIR)$(datadir)'/extension/mvrewrite--*.sql
	rm -rf '$(HEADER_DIR)'

# The server must be able to read the test plugins; PLUGIN_DIR may name a copy of them.
PLUGIN_DIR = $(CURDIR)/$(BUILD)/plugins
installcheck-databases: plugins
	for database in $(CONTRIB_TESTDB) $(ISOLATION_TESTDB); do \
	    '$(bindir)/dropdb' --if-exists $$database && \
	    '$(bindir)/createdb' --template=template0 $$database && \
	    '$(bindir)/psql' -Xq -v ON_ERROR_STOP=1 -d $$database -f test/harness/regress_setup.sql \
	        -c "ALTER DATABASE $$database SET dynamic_library_path = '\$$libdir:$(PLUGIN_DIR)'" || exit; \
	done

# Each of these first installs the packages that it lacks, which may include the server itself.
.PHONY: demo psql test fuzz stress bench lint lint-configured deb deb-built dist release-check
RANDOM_RUN = $(if $(SEED),--seed $(SEED)) $(if $(COUNT),--count $(COUNT)) $(ARGS)

demo psql:
	@test/tools/install-packages build run
	@test/demo/run $(if $(filter psql,$@),--psql)

test:
	@test/tools/install-packages build run test
	@test/run $(ARGS)

fuzz stress:
	@test/tools/install-packages build run test
	@test/run $@ $(RANDOM_RUN)

bench:
	@test/tools/install-packages build run test
	@test/bench/run $(ARGS)

lint:
	@test/tools/install-packages build run test lint
	@$(MAKE) --no-print-directory lint-configured TESTS=ON
lint-configured: configure
	@test/tools/lint $(BUILD) $(FILES)

RELEASE = $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" mvrewrite.control)

deb:
	@test/tools/install-packages build deb
	@$(MAKE) --no-print-directory deb-built
deb-built:
	@test/tools/make-deb $(RELEASE) $(MAJORVERSION)

dist:
	mkdir -p build
	git archive --prefix=mvrewrite-$(RELEASE)/ -o build/mvrewrite-$(RELEASE).tar.gz HEAD

release-check: deb dist
	@test/tools/install-packages run
	@test/release/run
