# SPDX-License-Identifier: BSD-2-Clause
# The page of `report --html` and `serve`. Building it needs no Node.js; checking it does.

.PHONY: lint-web format-web page-test report-bench

BUILD_PACKAGES += node-d3-scale node-d3-shape
# Debian's npm conflicts with the other builds of Node.js, which bring their own.
NPM_PACKAGE := $(if $(shell command -v npm),,npm)
BROWSER_PACKAGES := chromium fonts-dejavu-core
TEST_PACKAGES += $(NPM_PACKAGE) $(BROWSER_PACKAGES)
LINT_STEPS += lint-web
TEST_STEPS += page-test

# Both lists are in the order of their dependencies.
D3_FOLDER ?= /usr/share/nodejs
D3_MODULES := array collection color format interpolate time time-format scale path shape
D3 := $(foreach name,$(D3_MODULES),$(D3_FOLDER)/d3-$(name)/dist/d3-$(name).min.js)
WEB_SCRIPTS := $(patsubst %,web/%.js,dom format outcomes data state clock player figures map \
	fleet node chart ranking incident main)
WEB_STYLES := $(wildcard web/*.css)
GENERATED += $(BUILD)/generated/web_page.h

$(BUILD)/generated/web_page.h: web/assemble web/page.html $(WEB_STYLES) web/d3-notice.txt \
		$(WEB_SCRIPTS) $(D3)
	@mkdir -p $(@D)
	web/assemble '$(D3)' $(WEB_SCRIPTS) >$@

WEB_TOOLS := web/node_modules/.package-lock.json
WEB_CODE := $(WEB_SCRIPTS) web/eslint.config.mjs $(wildcard tests/report/*.mjs)
PRETTIER := web/node_modules/.bin/prettier --config web/package.json --log-level warn

$(WEB_TOOLS): web/package-lock.json
	@tools/install-packages $(NPM_PACKAGE)
	cd web && npm ci --ignore-scripts --no-audit --no-fund

lint-web: $(WEB_TOOLS)
	@shellcheck web/assemble
	@$(PRETTIER) --check $(WEB_CODE) web/types.d.ts $(WEB_STYLES)
	@web/node_modules/.bin/eslint --config web/eslint.config.mjs $(WEB_CODE)
	@web/node_modules/.bin/tsc --project web

format-web: $(WEB_TOOLS)
	@$(PRETTIER) --write $(WEB_CODE) web/types.d.ts $(WEB_STYLES)

REPORT_NODE = OOMWARD=$(CLI) OUT=$(BUILD)/report node

# It leaves a screenshot of each view in $(BUILD)/report/.
page-test: all guest-deps $(WEB_TOOLS)
	@tools/install-packages $(BROWSER_PACKAGES)
	$(REPORT_NODE) tests/report/page.test.mjs
	$(REPORT_NODE) tests/report/guest.test.mjs

report-bench: all $(WEB_TOOLS)
	@tools/install-packages $(BROWSER_PACKAGES) jq time
	$(REPORT_NODE) tests/report/bench.mjs
