# SPDX-License-Identifier: BSD-2-Clause
# `oomward serve`, and the files for Prometheus and Grafana.

BUILD_PACKAGES += libmicrohttpd-dev
CLI_LIBS += -lmicrohttpd
INSTALL_STEPS += install-monitoring
TEST_STEPS += alerts-test

.PHONY: install-monitoring alerts-test monitoring-test

install-monitoring:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/oomward/monitoring packaging/monitoring/*

# Unpacked, not installed: Debian's package would start a server.
PROMETHEUS := $(BUILD)/prometheus/usr/bin

$(PROMETHEUS)/promtool:
	rm -rf $(BUILD)/prometheus && mkdir -p $(BUILD)/prometheus
	cd $(BUILD)/prometheus && apt-get -qq download prometheus && dpkg -x ./*.deb . && rm ./*.deb

alerts-test: $(PROMETHEUS)/promtool
	$< check rules --lint-fatal packaging/monitoring/alerts.yml
	$< test rules tests/serve/alerts_test.yml

monitoring-test: alerts-test guest-deps
	@tools/install-packages curl iproute2 jq
	PATH=$(abspath $(PROMETHEUS)):$$PATH tests/serve/prometheus
