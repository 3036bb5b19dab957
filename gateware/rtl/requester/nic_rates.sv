// A rate for each channel that has met congestion. Such a channel earns its rate in credit every
// Period, spends that on the packets that it sends and the reads that it asks for, and is held
// while it is in debt. Other channels cost no time, and are never held.
//
// The first notice halves the rate. Each later one takes a sixteenth off it, which finds the fair
// share, and fines the channel two packets' credit, which drains the switch's queue at once; with
// the cuts alone the rates would swing far below that share. The rate creeps back up, faster after
// a calm spell, until it is the wire's and the channel is forgotten.
//
// A sending shows in `held_o` three cycles later.
module nic_rates
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    // Two stages look up the channel that they hold from the next cycle.
    input  logic     [1:0] looks_up_i,
    input  channel_t       next_channel_i[2],
    output logic     [1:0] held_o,
    output logic           releases_o,         // some channel is free from the next cycle

    input logic     sent_i,          // never while a command is busy
    input channel_t sent_channel_i,
    input length_t  sent_bytes_i,

    input logic     notice_i,  // a burst may be cut short
    input channel_t notice_channel_i,

    output logic cuts_o,
    output logic idle_o
);
  localparam int unsigned PeriodOrder = 7;
  localparam rate_t WireRate = rate_t'(50 << PeriodOrder);
  localparam rate_t LeastToCut = 64;
  localparam balance_t HeaderBytes = 96;  // about, with the preamble and the gap
  localparam balance_t Fine = 8192;
  localparam balance_t MostCredit = 8192;  // lets a queue make up for the time it takes to wake

  typedef enum logic [1:0] {
    Nothing,
    Sending,
    Notice,
    Visit
  } event_e;

  // ---- Choose an event
  event_e chosen, event_q;
  channel_t sent_channel_q, noticed, visited, chosen_channel, channel_q;
  length_t sent_bytes_q;
  balance_t cost_q;
  logic sent_q, notice_valid, visit_valid, loads, unused_ready;

  nic_fifo #(
      .T(channel_t),
      .Depth(4)
  ) u_notices (
      .clk_i,
      .rst_i,
      .valid_i(notice_i),
      .ready_o(unused_ready),
      .item_i (notice_channel_i),
      .valid_o(notice_valid),
      .ready_i(loads && chosen == Notice),
      .item_o (noticed)
  );

  assign chosen = sent_q ? Sending : notice_valid ? Notice : visit_valid ? Visit : Nothing;
  assign chosen_channel = sent_q ? sent_channel_q : notice_valid ? noticed : visited;
  assign loads = chosen != Nothing && !setup_i.busy;

  always_ff @(posedge clk_i) begin
    if (!setup_i.busy) begin
      {sent_q, sent_channel_q, sent_bytes_q} <= {sent_i, sent_channel_i, sent_bytes_i};
      event_q <= chosen;
      channel_q <= chosen_channel;
      cost_q <= balance_t'(sent_bytes_q) + HeaderBytes;
    end
    if (rst_i) {sent_q, event_q} <= {1'b0, Nothing};
  end

  // ---- Apply it
  pace_t pace, pace_d;
  balance_t earned;
  logic acts, is_calm;

  assign acts = event_q != Nothing && !setup_i.busy;
  assign earned = pace.balance + balance_t'(pace.rate);
  assign is_calm = pace.calm[$bits(pace.calm)-1];

  always_comb begin
    pace_d = pace;
    if (!pace.limited) begin
      if (event_q == Notice) pace_d = '{limited: 1'b1, rate: WireRate / 2, default: '0};
    end else if (event_q == Sending) begin
      pace_d.balance = pace.balance - cost_q;
    end else if (event_q == Notice) begin
      if (pace.rate >= LeastToCut) pace_d.rate = pace.rate - (pace.rate >> 4);
      if (pace.balance >= -Fine) pace_d.balance = pace.balance - Fine;
      pace_d.calm = '0;
    end else if (pace.rate >= WireRate) begin
      pace_d = '0;
    end else begin
      pace_d.balance = earned < MostCredit ? earned : MostCredit;
      pace_d.rate = pace.rate + (is_calm ? pace.rate >> 7 : '0) + 1'b1;
      if (!is_calm) pace_d.calm = pace.calm + 1'b1;
    end
  end

  nic_state_table #(
      .T(pace_t),
      .Depth(Channels)
  ) u_paces (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i('0),
      .load_i(loads),
      .index_i(chosen_channel),
      .entry_o(pace),
      .write_i(acts),
      .write_index_i(channel_q),
      .write_entry_i(pace_d)
  );

  for (genvar i = 0; i < 2; i++) begin : gen_stage
    nic_state_table #(
        .T(logic),
        .Depth(Channels)
    ) u_held (
        .clk_i,
        .setup_i,
        .set_i(sets(setup_i, CommandOpenChannel)),
        .set_entry_i(1'b0),
        .load_i(looks_up_i[i]),
        .index_i(next_channel_i[i]),
        .entry_o(held_o[i]),
        .write_i(acts),
        .write_index_i(channel_q),
        .write_entry_i(pace_d.balance < 0)
    );
  end

  assign releases_o = acts && pace.balance < 0 && pace_d.balance >= 0;
  assign cuts_o = acts && event_q == Notice;

  // ---- Visit each limited channel once in a period
  logic [PeriodOrder-1:0] clock_q;
  logic any_limited, list_idle;

  always_ff @(posedge clk_i) clock_q <= any_limited && !rst_i ? clock_q + 1'b1 : '0;

  nic_worklist #(
      .Depth(Channels)
  ) u_limited (
      .clk_i,
      .rst_i,
      .setup_i,
      .add_i(acts && event_q != Sending && pace_d.limited),
      .index_i(channel_q),
      .release_i(clock_q == '1),
      .valid_o(visit_valid),
      .ready_i(loads && chosen == Visit),
      .index_o(visited),
      .holds_o(any_limited),
      .idle_o(list_idle)
  );

  assign idle_o = !sent_q && !notice_valid && event_q == Nothing && list_idle && !any_limited;
endmodule
