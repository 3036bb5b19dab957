# The kernel module is installed as source, for DKMS to build.
driverdir = $(pkgdatadir)/driver
dist_driver_DATA = \
	gateware/abi/strata_nic_abi.h \
	gateware/driver/90-strata-nic.rules \
	gateware/driver/Kbuild \
	gateware/driver/card.c \
	gateware/driver/dkms.conf \
	gateware/driver/domain.c \
	gateware/driver/driver.h \
	gateware/driver/file.c \
	gateware/driver/mapping.c \
	gateware/driver/memory.c \
	gateware/driver/netdev.c \
	gateware/driver/options.c \
	gateware/driver/pci.c \
	gateware/driver/pin.c \
	gateware/driver/platform.c \
	gateware/driver/queue.c \
	gateware/driver/region.c \
	gateware/driver/strata_nic_ioctl.h

EXTRA_DIST += gateware/driver/.clang-format
