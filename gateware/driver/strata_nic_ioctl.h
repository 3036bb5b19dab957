/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/*
 * What a process may ask of /dev/strata_nicN. docs/card-driver.md lists the errors.
 *
 * Reserved fields must be zero. A structure may grow at its end: a module that knows a shorter one
 * wants the rest to be zeros, and leaves zeros there.
 */
#ifndef STRATA_NIC_IOCTL_H
#define STRATA_NIC_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

struct strata_ioctl_info {
	__u64 mac;
	__u32 ip; /* in the CPU's byte order; 0 if the interface has none */
	__u32 abi_version;
	__u32 queues;
	__u32 channels;
	__u32 regions;
	__u32 state_bytes;
	__u32 mtu_order;
	__u32 tick_cycles;
	__u32 give_up_ticks;
	__u32 features; /* a bit for each addition to these ioctls */
};

#define STRATA_FEATURE_OPTIONS 1 /* the ioctls from OPTIONS on, and the flags that they allow */

struct strata_ioctl_counters {
	__u64 cycles;
	__u64 values[64];
};

struct strata_ioctl_inspect {
	__u32 index;
	__u32 reserved;
	__u64 report[8]; /* out: the card's record, or zeros if it is closed */
};

struct strata_ioctl_join {
	__u8 secret[16];
};

struct strata_ioctl_reserve {
	__u32 count;
	__u32 first;	/* out */
	__u32 first_qp; /* out */
};

/* There is no Ethernet address here: the kernel finds it, by the routing table and ARP. */
struct strata_ioctl_channel {
	__u32 index;
	__u32 peer_ip;
	__u32 peer_qp;
	__u32 send_psn;
	__u32 receive_psn;
	__u32 flags; /* STRATA_NIC_CHANNEL_*, but not OPEN or LOOPBACK */
};

struct strata_ioctl_region {
	__u64 base;
	__u64 size;
	__u64 address; /* out: how descriptors name the first byte */
	__u32 rights;
	__u32 key; /* out */
};

/* The mapping, which must be shared, is the doorbell page, the status page and the ring. */
struct strata_ioctl_queue {
	__u32 ring_order;
	__u32 index;	  /* out */
	__u64 map_offset; /* out */
	__u64 map_bytes;  /* out */
};

struct strata_ioctl_sleep {
	__u32 index;
	__u32 completed;
	__u64 timeout_ns;
};

struct strata_ioctl_options {
	__u32 options; /* those that the card has and its board can use */
	__u32 network; /* the registers of these names */
	__u64 ports;
};

struct strata_ioctl_flagged_queue {
	struct strata_ioctl_queue queue;
	__u32 flags; /* STRATA_NIC_QUEUE_* */
	__u32 reserved;
};

struct strata_ioctl_survey {
	__u64 bytes;
	__u64 free;
	__u64 failed_reads;
	__u64 lost_writes;
};

/* Whole pages of card memory, as a region whose first address is 0. DEREGISTER frees them. */
struct strata_ioctl_block {
	__u64 size;
	__u32 rights;
	__u32 key; /* out */
};

/* Where any member of its domain maps a block, by its key modulo the number of regions. */
#define STRATA_BLOCK_MAP_OFFSET(region) (((__u64)(region) + 1) << 40)

/* It closes with its queue. */
struct strata_ioctl_window {
	__u32 queue;
	__u32 reserved;
	__u64 map_offset; /* out */
};

/* Its results go to that line, from 1, of the queue's first page. The mapping is its one page. */
struct strata_ioctl_group {
	__u32 queue;
	__u32 line;
	__u32 index;	  /* out */
	__u32 key;	  /* out: of its boxes */
	__u64 map_offset; /* out */
};

#define STRATA_IOCTL_TYPE 0xBE

#define STRATA_IOCTL_INFO _IOR(STRATA_IOCTL_TYPE, 0, struct strata_ioctl_info)
#define STRATA_IOCTL_COUNTERS _IOR(STRATA_IOCTL_TYPE, 1, struct strata_ioctl_counters)
#define STRATA_IOCTL_INSPECT_QUEUE _IOWR(STRATA_IOCTL_TYPE, 2, struct strata_ioctl_inspect)
#define STRATA_IOCTL_INSPECT_CHANNEL _IOWR(STRATA_IOCTL_TYPE, 3, struct strata_ioctl_inspect)
#define STRATA_IOCTL_JOIN _IOW(STRATA_IOCTL_TYPE, 4, struct strata_ioctl_join)

/* These need a domain. A bare __u32 is an index, or a region's key. */
#define STRATA_IOCTL_RESERVE_CHANNELS _IOWR(STRATA_IOCTL_TYPE, 5, struct strata_ioctl_reserve)
#define STRATA_IOCTL_OPEN_CHANNEL _IOW(STRATA_IOCTL_TYPE, 6, struct strata_ioctl_channel)
#define STRATA_IOCTL_CLOSE_CHANNEL _IOW(STRATA_IOCTL_TYPE, 7, __u32)
#define STRATA_IOCTL_REGISTER _IOWR(STRATA_IOCTL_TYPE, 8, struct strata_ioctl_region)
#define STRATA_IOCTL_DEREGISTER _IOW(STRATA_IOCTL_TYPE, 9, __u32)
#define STRATA_IOCTL_OPEN_QUEUE _IOWR(STRATA_IOCTL_TYPE, 10, struct strata_ioctl_queue)
#define STRATA_IOCTL_CLOSE_QUEUE _IOW(STRATA_IOCTL_TYPE, 11, __u32)
#define STRATA_IOCTL_SLEEP _IOW(STRATA_IOCTL_TYPE, 12, struct strata_ioctl_sleep)

/* Gives back all that the file holds, which close() does only for its last descriptor. */
#define STRATA_IOCTL_LEAVE _IO(STRATA_IOCTL_TYPE, 13)

/* All but the first two need a domain. */
#define STRATA_IOCTL_OPTIONS _IOR(STRATA_IOCTL_TYPE, 14, struct strata_ioctl_options)
#define STRATA_IOCTL_SURVEY_MEMORY _IOR(STRATA_IOCTL_TYPE, 15, struct strata_ioctl_survey)
#define STRATA_IOCTL_OPEN_FLAGGED_QUEUE \
	_IOWR(STRATA_IOCTL_TYPE, 16, struct strata_ioctl_flagged_queue)
#define STRATA_IOCTL_ALLOCATE _IOWR(STRATA_IOCTL_TYPE, 17, struct strata_ioctl_block)
#define STRATA_IOCTL_OPEN_WINDOW _IOWR(STRATA_IOCTL_TYPE, 18, struct strata_ioctl_window)
#define STRATA_IOCTL_OPEN_GROUP _IOWR(STRATA_IOCTL_TYPE, 19, struct strata_ioctl_group)
#define STRATA_IOCTL_CLOSE_GROUP _IOW(STRATA_IOCTL_TYPE, 20, __u32)

#endif
