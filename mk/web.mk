# SPDX-License-Identifier: BSD-2-Clause
# The page of `report --html` and `serve`.

BUILD_PACKAGES += libjs-d3
D3 ?= /usr/share/javascript/d3/d3.min.js
WEB_SCRIPTS := $(patsubst %,web/%.js,format dom data clock marks figures fleet node chart incident main)
GENERATED += $(BUILD)/generated/web_page.h

$(BUILD)/generated/web_page.h: web/assemble web/page.html web/page.css web/d3-notice.txt $(WEB_SCRIPTS) $(D3)
	@mkdir -p $(@D)
	web/assemble $(D3) $(WEB_SCRIPTS) >$@
