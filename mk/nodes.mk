# SPDX-License-Identifier: BSD-2-Clause
# Checks against other people's software. None is part of `make test`.

.PHONY: classad-test

# What Debian lacks comes from conda-forge, into the cache that the guests use.
CONDA := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/oomward/conda
CONDA_PACKAGES_classad := python-htcondor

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
