// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Protection domains, which a job's processes share, and their channels. */
#include <crypto/algapi.h>
#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/nospec.h>
#include <linux/random.h>
#include <linux/sched/signal.h>

#include "driver.h"

bool strata_domain_is_visible(const struct strata_domain *domain)
{
	return uid_eq(domain->user, current_euid()) || capable(CAP_NET_ADMIN);
}

static struct strata_domain *find_domain(struct strata_card *card,
					 const struct strata_ioctl_join *name)
{
	struct strata_domain *domain;
	unsigned long id;

	xa_for_each(&card->domains, id, domain) {
		if (uid_eq(domain->user, current_euid()) &&
		    !crypto_memneq(&domain->name, name, sizeof(*name)))
			return domain;
	}
	return NULL;
}

int strata_domain_join(struct strata_file *file, const struct strata_ioctl_join *name)
{
	struct strata_card *card = file->card;
	struct strata_domain *domain = find_domain(card, name);
	int err;

	if (file->domain)
		return -EISCONN;
	if (!strata_netdev_is_ready(card))
		return -ENETDOWN;
	if (!domain) {
		domain = kzalloc(sizeof(*domain), GFP_KERNEL_ACCOUNT);
		if (!domain)
			return -ENOMEM;
		domain->user = current_euid();
		domain->name = *name;
		err = xa_alloc_cyclic(&card->domains, &domain->id, domain, XA_LIMIT(1, U16_MAX),
				      &card->next_domain, GFP_KERNEL);
		if (err < 0) {
			kfree(domain);
			return err == -EBUSY ? -ENOSPC : err;
		}
	}
	domain->members++;
	file->domain = domain;
	return 0;
}

void strata_domain_leave(struct strata_file *file)
{
	struct strata_domain *domain = file->domain;
	struct strata_card *card = file->card;
	u32 i;

	file->domain = NULL;
	if (--domain->members)
		return;

	for (i = 0; i < card->channel_count; i++) {
		struct strata_channel *channel = &card->channels[i];

		if (channel->domain != domain)
			continue;
		if (channel->state == STRATA_OPEN)
			strata_card_command(card, STRATA_NIC_COMMAND_CLOSE_CHANNEL, i);
		channel->state = channel->state == STRATA_RESERVED ? STRATA_FREE : STRATA_SETTLING;
		channel->domain = NULL;
	}
	for (i = 0; i < card->queue_count; i++) {
		if (card->slots[i].holder != domain)
			continue;
		card->slots[i].holder = NULL;
		card->slots[i].settling = true;
	}
	strata_card_drain(card);
	xa_erase(&card->domains, domain->id);
	kfree_sensitive(domain);
}

/*
 * Frees the channels that the card has finished with, and returns whether others remain. If none
 * does, no completion can come for the queues of a domain that has gone.
 */
bool strata_channels_reap(struct strata_card *card)
{
	struct strata_nic_channel_report report;
	bool remain = false;
	u32 i;

	for (i = 0; i < card->channel_count; i++) {
		if (card->channels[i].state != STRATA_SETTLING)
			continue;
		if (strata_card_inspect(card, STRATA_NIC_COMMAND_INSPECT_CHANNEL, i, &report,
					sizeof(report)))
			return false;
		if (report.oldest_psn == report.send_psn)
			card->channels[i].state = STRATA_FREE;
		else
			remain = true;
	}
	for (i = 0; !remain && i < card->queue_count; i++)
		card->slots[i].settling = false;
	return remain;
}

/* The next driver knows nothing of this one's epochs, so no completion may be left to come. */
void strata_channels_settle(struct strata_card *card)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(STRATA_TIMEOUT_MS);

	while (strata_channels_reap(card)) {
		if (time_after(jiffies, deadline)) {
			dev_err(card->bus_dev, "a closed channel is still busy; reset the card\n");
			strata_card_kill(card);
		}
		msleep(20);
	}
}

/*
 * The bits of a QP number above its index are random, and differ from the index's last. They are
 * never all zeros or all ones, since InfiniBand gives those numbers other meanings.
 */
static u32 choose_first_qp(const struct strata_card *card, u32 first, u32 count)
{
	u32 choices = (STRATA_24_BITS + 1) / card->channel_count - 2;
	u32 start = get_random_u32() % choices;
	u32 tried, qp, i;

	for (tried = 0; tried < choices; tried++) {
		qp = (1 + (start + tried) % choices) * card->channel_count + first;
		for (i = 0; i < count && card->channels[first + i].qp != qp + i; i++)
			;
		if (i == count)
			return qp;
	}
	return 0;
}

static int reserve_free_run(struct strata_file *file, struct strata_ioctl_reserve *request)
{
	struct strata_card *card = file->card;
	u32 run = 0, end, i;

	/* An even number start at an even index, so that they can be twins. */
	for (end = 0; end < card->channel_count && run < request->count; end++) {
		bool may_start = request->count % 2 || !(end % 2);

		run = card->channels[end].state == STRATA_FREE && (run || may_start) ? run + 1 : 0;
	}
	if (run < request->count)
		return -ENOSPC;

	request->first = end - run;
	request->first_qp = choose_first_qp(card, request->first, run);
	if (!request->first_qp)
		return -ENOSPC;
	for (i = 0; i < run; i++)
		card->channels[request->first + i] = (struct strata_channel){
			.state = STRATA_RESERVED,
			.domain = file->domain,
			.qp = request->first_qp + i,
		};
	return 0;
}

int strata_channels_reserve(struct strata_file *file, struct strata_ioctl_reserve *request)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(STRATA_TIMEOUT_MS);
	bool more_to_come;
	int err;

	if (!request->count)
		return -EINVAL;
	for (;;) {
		err = strata_member_lock(file);
		if (err)
			return err;
		more_to_come = strata_channels_reap(file->card);
		err = reserve_free_run(file, request);
		mutex_unlock(&file->card->lock);
		if (!err || !more_to_come || time_after(jiffies, deadline))
			return err;
		if (msleep_interruptible(20))
			return -ERESTARTSYS;
	}
}

static struct strata_channel *own_channel(struct strata_file *file, u32 index)
{
	struct strata_card *card = file->card;
	struct strata_channel *channel;

	if (index >= card->channel_count)
		return NULL;
	channel = &card->channels[array_index_nospec(index, card->channel_count)];
	return channel->domain == file->domain ? channel : NULL;
}

/*
 * RoCE names no sender but its IP address, which all of a card's jobs share. So a second channel
 * to one QP could speak for the first. A loopback channel may reach another of its user's domains,
 * since a job with virtual nodes has several on one card.
 */
static int check_peer(struct strata_file *file, const struct strata_nic_channel_config *config)
{
	struct strata_card *card = file->card;
	const struct strata_channel *other;
	u32 i;

	if (config->flags & STRATA_NIC_CHANNEL_LOOPBACK) {
		other = &card->channels[config->peer_qp % card->channel_count];
		if (!other->domain || other->qp != config->peer_qp ||
		    !uid_eq(other->domain->user, file->domain->user))
			return -EACCES;
	}
	for (i = 0; i < card->channel_count; i++) {
		other = &card->channels[i];
		if (other->domain && other->peer_ip == config->peer_ip &&
		    other->peer_qp == config->peer_qp)
			return -EADDRINUSE;
	}
	return 0;
}

static int open_locked(struct strata_file *file, u32 index,
		       struct strata_nic_channel_config *config)
{
	struct strata_channel *channel = own_channel(file, index);
	int err;

	if (!channel)
		return -ENOENT;
	if (channel->state != STRATA_RESERVED)
		return -EBUSY;
	if ((config->flags & STRATA_NIC_CHANNEL_TWIN) && !own_channel(file, index ^ 1))
		return -EINVAL;
	err = check_peer(file, config);
	if (err)
		return err;

	config->local_qp = channel->qp;
	config->domain = file->domain->id;
	channel->state = STRATA_OPEN;
	channel->peer_ip = config->peer_ip;
	channel->peer_qp = config->peer_qp;
	return strata_card_set(file->card, STRATA_NIC_COMMAND_OPEN_CHANNEL, index, config,
			       sizeof(*config));
}

int strata_channel_open(struct strata_file *file, const struct strata_ioctl_channel *request)
{
	struct strata_card *card = file->card;
	struct strata_nic_channel_config config = {
		.peer_ip = request->peer_ip,
		.peer_qp = request->peer_qp,
		.send_psn = request->send_psn,
		.receive_psn = request->receive_psn,
		.flags = request->flags,
	};
	int err;

	/* QPs 0 and 1 take a fabric's management traffic. */
	if ((request->peer_qp | request->send_psn | request->receive_psn) > STRATA_24_BITS ||
	    request->peer_qp < 2 || (request->flags & ~strata_channel_flags(card)))
		return -EINVAL;

	/* Send no ARP request for a call that is bound to fail. */
	err = strata_member_lock(file);
	if (err)
		return err;
	err = own_channel(file, request->index) ? 0 : -ENOENT;
	mutex_unlock(&card->lock);
	if (err)
		return err;

	err = strata_netdev_resolve(card, request->peer_ip, &config.peer_mac);
	if (err < 0)
		return err;
	if (err)
		config.flags |= STRATA_NIC_CHANNEL_LOOPBACK;

	err = strata_member_lock(file);
	if (err)
		return err;
	err = open_locked(file, request->index, &config);
	mutex_unlock(&card->lock);
	return err;
}

int strata_channel_close(struct strata_file *file, u32 index)
{
	struct strata_channel *channel = own_channel(file, index);

	if (!channel || channel->state != STRATA_OPEN)
		return -ENOENT;
	channel->state = STRATA_CLOSED;
	return strata_card_command(file->card, STRATA_NIC_COMMAND_CLOSE_CHANNEL, index);
}

/* A report has the numbers that guard a channel, so it is not for other users. */
int strata_channel_inspect(struct strata_card *card, struct strata_ioctl_inspect *request)
{
	const struct strata_channel *channel;

	if (request->index >= card->channel_count || request->reserved)
		return -EINVAL;
	channel = &card->channels[array_index_nospec(request->index, card->channel_count)];
	memset(request->report, 0, sizeof(request->report));
	if (channel->state != STRATA_OPEN)
		return 0;
	if (!strata_domain_is_visible(channel->domain))
		return -EPERM;
	return strata_card_inspect(card, STRATA_NIC_COMMAND_INSPECT_CHANNEL, request->index,
				   request->report, sizeof(struct strata_nic_channel_report));
}
