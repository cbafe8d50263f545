# The Raspberry Pi image, the packages and the updates. docs/image.md is the manual.

include ../packages.mk

OUT := $(abspath $(or $(CARGO_TARGET_DIR),../target))/image
CACHE := $(OUT)/cache
HOST := $(shell dpkg --print-architecture)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
IMAGE := niles-$(VERSION).img.xz
PROGRAMS := $(OUT)/arm64/program/niles.bin $(OUT)/amd64/program/niles.bin
DEBS := $(OUT)/niles_$(VERSION)_arm64.deb $(OUT)/niles_$(VERSION)_amd64.deb

# The private key that signs updates. It is kept outside the build, which may be thrown away.
KEY ?= $(or $(XDG_CONFIG_HOME),$(HOME)/.config)/niles/update-key.pem
# With `no`, an update leaves the models out, and suits only boxes flashed with the same ones.
WITH_MODELS ?= yes
PARTS ?= card voice box update power raspi processors deb
# A Niles that runs on this machine. It fetches the models, and listens in the tests.
NATIVE ?= $(OUT)/$(HOST)/program/niles.bin

CROSS := $(if $(filter amd64,$(HOST)),g++-aarch64-linux-gnu,g++-x86-64-linux-gnu)
PACKAGES := $(RUN_PACKAGES) $(CROSS) arch-test cpio debian-archive-keyring device-tree-compiler \
	dosfstools e2fsprogs genimage jq kmod mmdebstrap mtools openssl qemu-user-static \
	systemd xz-utils zstd
TEST_PACKAGES := iproute2 libfaketime openssh-client procps qemu-system-arm systemd-container

.PHONY: image card debs update test-image tools new-qemu always
.DELETE_ON_ERROR:

image: $(OUT)/$(IMAGE).sha256 debs

card: $(CACHE)/card.img

debs: $(DEBS)

update: $(OUT)/arm64/program/niles.bin $(CACHE)/models
	@test -f $(KEY) || { echo "Name the key that the image was built with: KEY=FILE"; exit 1; }
	./build-update $(KEY) $(VERSION) $(<D) $(OUT)/niles-$(VERSION).niles \
		$(if $(filter yes,$(WITH_MODELS)),$(CACHE)/models)

test-image: card $(if $(filter card,$(PARTS)),image) $(if $(filter deb,$(PARTS)),debs) new-qemu
	$(call install,$(TEST_PACKAGES))
	./emulated env OUT=$(OUT) KEY=$(KEY) VERSION=$(VERSION) NATIVE=$(NATIVE) tests/run $(PARTS)

tools:
	$(call install,$(PACKAGES))

# Debian 12's own QEMU has no Pi 4, and shows an emulated program the host's processor.
new-qemu: tools
	@if grep -qs bookworm /etc/os-release && \
		! qemu-system-aarch64 -M help 2>/dev/null | grep -q raspi4b; then \
		echo 'deb http://deb.debian.org/debian bookworm-backports main' | \
			$(SUDO) tee /etc/apt/sources.list.d/bookworm-backports.list && \
		$(SUDO) apt-get update -qq && \
		$(SUDO) apt-get install -y -qq --no-install-recommends -t bookworm-backports \
			qemu-system-arm qemu-user-static; \
	fi

$(PROGRAMS): $(OUT)/%/program/niles.bin: always | tools
	./build-program $* $(OUT)

$(CACHE)/models: $(NATIVE) build-models
	./build-models $(NATIVE) $(CACHE)/store $@

$(DEBS): $(OUT)/niles_$(VERSION)_%.deb: $(OUT)/%/program/niles.bin $(CACHE)/models build-deb \
		$(shell find package -type f)
	./build-deb $* $(VERSION) $(<D) $(CACHE)/models $@

$(CACHE)/base: build-base | tools
	mkdir -p $(@D)
	./emulated ./build-base $@
	$(SUDO) touch $@

$(KEY): | tools
	mkdir -p $(@D)
	umask 077 && openssl genpkey -algorithm ed25519 -out $@
	@echo "Made the signing key $@. Keep it: no other can update these cards."

# Another key may be older than the card, so it is told by its content.
$(CACHE)/update.pem: $(KEY) always
	@mkdir -p $(@D)
	@openssl pkey -in $< -pubout | cmp -s - $@ || openssl pkey -in $< -pubout -out $@

$(CACHE)/card.img: $(firstword $(DEBS)) $(CACHE)/base $(CACHE)/update.pem build-card card.cfg \
		$(shell find boot root -type f) ../appliance/system/niles-wifi.txt
	./emulated ./build-card $(CACHE)/base $< $(CACHE)/update.pem $@

# Higher levels take several times as long, and gain little on the models.
$(OUT)/$(IMAGE): $(CACHE)/card.img
	xz -1 --threads=0 --stdout $< > $@

$(OUT)/$(IMAGE).sha256: $(OUT)/$(IMAGE)
	cd $(OUT) && sha256sum $(IMAGE) > $@
