// Acts on signs of congestion as they arrive, ahead of the packets that wait in the receive
// buffers. A marked request draws a notification to its sender. A notification, or a marked
// response to a read, gives notice to this card's own channel. Only a channel's peer is believed.
//
// A channel's marks count once in an interval. Signs that come faster than they can be used are
// forgotten, since more will follow while the congestion lasts.
module nic_notifier
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
#(
    parameter int unsigned IntervalOrder = 8
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input logic  [1:0] valid_i,    // by port
    input sign_t       sign_i [2],

    output logic          valid_o,
    input  logic          ready_i,
    output notification_t notification_o,

    output logic     notice_o,
    output channel_t notice_channel_o,

    output events_t events_o,
    output logic    idle_o
);
  // ---- Look up the channel
  sign_t waiting_q[2], sign_q;
  peer_t opened;
  digest_t digest;
  logic is_open;
  logic [1:0] waits_q, taken;
  logic chosen_valid, port, port_q, held_q, loads;

  for (genvar i = 0; i < 2; i++) begin : gen_port
    always_ff @(posedge clk_i) begin
      if (!waits_q[i] || taken[i]) waits_q[i] <= valid_i[i];
      if ((!waits_q[i] || taken[i]) && valid_i[i]) waiting_q[i] <= sign_i[i];
      if (rst_i) waits_q[i] <= 1'b0;
    end
  end

  nic_arbiter #(
      .Inputs(2)
  ) u_ports (
      .clk_i,
      .rst_i,
      .valid_i (waits_q),
      .ready_o (taken),
      .valid_o (chosen_valid),
      .ready_i (!setup_i.busy),
      .choice_o(port),
      .last_i  (1'b1)
  );

  assign loads = chosen_valid && !setup_i.busy;

  always_ff @(posedge clk_i) begin
    if (!setup_i.busy) held_q <= chosen_valid;
    if (loads) {port_q, sign_q} <= {port, waiting_q[port]};
    if (rst_i) held_q <= 1'b0;
  end

  // A sign that is wrongly believed costs only speed, so a digest of the peer will do.
  assign opened = peer_from(setup_i);

  nic_setup_table #(
      .T(logic [$bits(digest_t):0]),
      .Depth(Channels)
  ) u_peers (
      .clk_i,
      .setup_i,
      .set_i(opens_or_closes(setup_i)),
      .set_entry_i({opened.open, opened.ip ^ 32'(opened.qp_tag)}),
      .load_i(loads),
      .index_i(channel_t'(waiting_q[port].qp)),
      .entry_o({is_open, digest})
  );

  // ---- Remember the channels that were marked in this interval. One that loses its place to
  // another only counts again.
  localparam int unsigned Places = 32;

  typedef struct packed {
    sign_e    kind;
    channel_t channel;
  } mark_t;

  mark_t mark_q, marks[Places];
  logic [Places-1:0] listed_q;
  logic [$clog2(Places)-1:0] place;
  logic [IntervalOrder:0] left_q;
  notification_t due_q;
  logic believed_q, from_port_q, is_due_q, is_news, unused_ready;

  assign place = $clog2(Places)'(mark_q.channel) ^ {mark_q.kind == MarkedResponse, 4'd0};
  assign is_news = believed_q && mark_q.kind != Notified &&
      !(listed_q[place] && marks[place] == mark_q);

  always_ff @(posedge clk_i) begin
    believed_q <= held_q && !setup_i.busy && is_open &&
        digest == (sign_q.source_ip ^ 32'(sign_q.qp[23:ChannelBits]));
    mark_q <= '{kind: sign_q.kind, channel: channel_t'(sign_q.qp)};
    from_port_q <= port_q;

    if (left_q != '0) left_q <= left_q - 1'b1;
    if (left_q == 1) listed_q <= '0;
    if (is_news) begin
      marks[place] <= mark_q;
      listed_q[place] <= 1'b1;
      if (left_q <= 1) left_q <= 1 << IntervalOrder;
    end

    notice_o <= mark_q.kind == Notified ? believed_q : is_news && mark_q.kind == MarkedResponse;
    notice_channel_o <= mark_q.channel;
    is_due_q <= is_news && mark_q.kind == MarkedRequest;
    due_q <= {from_port_q, mark_q.channel};
    if (rst_i) {believed_q, left_q, listed_q, notice_o, is_due_q} <= '0;
  end

  // ---- Queue the notifications. The builder's ready comes late, so it clears just one register.
  notification_t queued;
  logic is_queued;

  always_ff @(posedge clk_i) begin
    valid_o <= valid_o ? !ready_i : is_queued;
    if (!valid_o) notification_o <= queued;
    if (rst_i) valid_o <= 1'b0;
  end

  nic_fifo #(
      .T(notification_t),
      .Depth(16)
  ) u_notifications (
      .clk_i,
      .rst_i,
      .valid_i(is_due_q),
      .ready_o(unused_ready),
      .item_i (due_q),
      .valid_o(is_queued),
      .ready_i(!valid_o),
      .item_o (queued)
  );

  always_comb begin
    events_o = '0;
    events_o[CounterNotificationsSent] = valid_o && ready_i;
    events_o[CounterNotificationsReceived] = believed_q && mark_q.kind == Notified;
  end

  assign idle_o = waits_q == '0 && !held_q && !believed_q && left_q == '0 && !notice_o &&
      !is_queued && !valid_o;
endmodule
