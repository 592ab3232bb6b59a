# SPDX-License-Identifier: BSD-2-Clause
# The benchmarks, the soak and the stress scenarios. docs/benchmarks.md has their methods.

BENCHES := races peers reaction pause footprint instructions start mix precision
.PHONY: bench bench-deps bench-score bench-chart $(BENCHES:%=bench-%) soak stress

BENCH_KERNEL ?= 6.1
BENCH_KERNELS ?= 6.1,6.12,7
BENCH_OUT ?= $(BUILD)/bench
# 24 cases on three kernels make 1,008 races.
RACE_ROUNDS ?= 14
PEER_ROUNDS ?= 1
PEERS ?= kernel oomward earlyoom earlyoom-tuned nohang nohang-tuned oomd oomd-tuned \
	systemd-oomd systemd-oomd-tuned
REACTION_ROUNDS ?= 100
EARLYOOM_ROUNDS ?= $(REACTION_ROUNDS)
PAUSE_ROUNDS ?= 20
IDLE_S ?= 20
INSTRUCTION_ROUNDS ?= 11
START_ROUNDS ?= 15
# A fifth have no culprit, which leaves 200.
MIXES ?= 250
PRECISION_MIXES ?= 150
SEED ?= 4
SOAK_S ?= 3600

BENCH_ARGS_peers = --rounds $(PEER_ROUNDS) --env 'PEERS=$(PEERS)'
BENCH_ARGS_reaction = --rounds $(REACTION_ROUNDS) --env EARLYOOM_ROUNDS=$(EARLYOOM_ROUNDS)
BENCH_ARGS_pause = --rounds $(PAUSE_ROUNDS)
# 6.1 only estimates what a map takes.
BENCH_ARGS_footprint = --kernel 6.12 --env IDLE_S=$(IDLE_S)
BENCH_ARGS_instructions = --rounds $(INSTRUCTION_ROUNDS)
BENCH_ARGS_start = --rounds $(START_ROUNDS)
BENCH_ARGS_mix = --env MIXES=$(MIXES) --env SEED=$(SEED)
BENCH_ARGS_precision = --env MIXES=$(PRECISION_MIXES) --env SEED=$(SEED)

BENCH_SCORE = python3 -B tests/bench/score.py $(BENCH_OUT)

# One after the other, and on to the end even if one fails.
bench:
	@$(MAKE) -j1 -k $(BENCHES:%=bench-%); status=$$?; $(BENCH_SCORE) && exit $$status

bench-deps: guest-deps
	@tools/install-packages python3

$(patsubst %,bench-%,$(filter-out races,$(BENCHES))): bench-%: bench-deps
	@rm -rf $(BENCH_OUT)/$*
	tests/guest/run --out $(BENCH_OUT)/$* --kernel $(BENCH_KERNEL) $(BENCH_ARGS_$*) tests/bench/$*.sh
	@$(BENCH_SCORE) $*

bench-races: bench-deps
	@rm -rf $(BENCH_OUT)/races && mkdir -p $(BENCH_OUT)/races
	tests/guest/run --out $(BENCH_OUT)/races --kernel $(BENCH_KERNELS) --rounds $(RACE_ROUNDS) \
		a1 a2 a3 | tee $(BENCH_OUT)/races/output
	@$(BENCH_SCORE) races

bench-score:
	@$(BENCH_SCORE)

bench-chart:
	python3 -B tests/bench/chart.py $(BENCH_OUT) >docs/benchmarks.svg

soak: guest-deps
	tests/guest/run --kernel $(BENCH_KERNEL) --env SOAK_S=$(SOAK_S) --env SEED=$(SEED) \
		tests/bench/soak.sh

stress: guest-deps
	tests/guest/run --kernel $(BENCH_KERNELS) no-psi \
		$(basename $(notdir $(wildcard tests/guest/scenarios/stress-*.sh)))
	tests/guest/run --kernel rt stress-rt
	tests/guest/run --kernel $(BENCH_KERNELS) --cpus 1 a3
	tests/guest/run --kernel $(BENCH_KERNELS) --cpus 4 a3
