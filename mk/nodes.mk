# SPDX-License-Identifier: BSD-2-Clause
# Checks against other people's software. Only their lint is part of `make test`.

.PHONY: classad-test kubernetes-test integration-test lint-python

# What Debian lacks comes from conda-forge, into the cache that the guests use.
CONDA := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/oomward/conda
CONDA_PACKAGES_classad := python-htcondor
CONDA_PACKAGES_kubernetes := kubernetes-server kubernetes-client etcd

$(CONDA)/%/conda-meta/history:
	@command -v micromamba >/dev/null || { echo "This check needs micromamba." >&2; false; }
	micromamba create -y -q -p $(CONDA)/$* --override-channels -c conda-forge $(CONDA_PACKAGES_$*)

$(BUILD)/classad/evaluate: $(BUILD)/sanitized/tests/classad/evaluate.o $(BUILD)/sanitized/all.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(CLI_LIBS) -o $@

CLASSAD_COUNT ?= 10000
CLASSAD_SEED ?= 1

classad-test: $(BUILD)/classad/evaluate $(CONDA)/classad/conda-meta/history
	CONDOR_CONFIG=/dev/null $(CONDA)/classad/bin/python tests/classad/compare.py $< \
		$(CLASSAD_COUNT) $(CLASSAD_SEED)

kubernetes-test: $(CONDA)/kubernetes/conda-meta/history
	@tools/install-packages jq openssl
	PATH=$(CONDA)/kubernetes/bin:$$PATH tests/kubernetes/accept

INTEGRATIONS ?= systemd slurm podman htcondor a8 job-limits

integration-test: guest-deps
	$(MAKE) manual-test deb-lint image
	tests/guest/run $(INTEGRATIONS)

TEST_PACKAGES += flake8 mypy
LINT_STEPS += lint-python

lint-python:
	@/usr/bin/flake8 --max-line-length 100 $(call tree_files,-name '*.py')
	@/usr/bin/mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy $(call tree_files,-name '*.py')
