// Remembers every packet until it is acknowledged. Packets lie in a pool of slots that all channels
// share, and a table maps a channel's PSN to its slot. A step's slot is looked up before the step
// comes. Steps then pass through in a cycle, and come out with the packet of their PSN; that means
// something only while it is outstanding.
module nic_inflight
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    output logic      has_slot_o,
    output logic      scarce_o,    // three quarters of the slots were in use a cycle ago
    input  logic      store_i,
    input  numbered_t numbered_i,

    input logic  free_i,
    input slot_t free_slot_i,

    // Of the step that is offered from the next cycle.
    input logic     looks_up_i,
    input channel_t next_channel_i,
    input psn_t     next_psn_i,

    input  logic  valid_i,
    output logic  ready_o,
    input  step_t step_i,

    output logic     valid_o,
    input  logic     ready_i,   // never while a command is busy
    output step_t    step_o,
    output slot_t    slot_o,
    output request_t request_o,

    // The step that comes out next, for those who look up tables of their own beside it.
    output logic     next_moves_o,
    output channel_t next_channel_o,

    output logic resending_o,
    output logic idle_o
);
  // ---- The pool: first the slots that were never used, then those that came back
  logic [$bits(slot_t):0] fresh_q, in_use_q;
  logic all_used, recycled_valid, unused_ready, unused_hides, none_recycled;
  slot_t recycled, slot;

  assign all_used = fresh_q[$bits(slot_t)];
  assign has_slot_o = !all_used || recycled_valid;
  assign slot = all_used ? recycled : slot_t'(fresh_q);

  always_ff @(posedge clk_i) begin
    if (store_i && !all_used) fresh_q <= fresh_q + 1'b1;
    if (store_i != free_i) in_use_q <= store_i ? in_use_q + 1'b1 : in_use_q - 1'b1;
    scarce_o <= 32'(in_use_q) >= Slots - Slots / 4;
    if (rst_i) begin
      fresh_q  <= '0;
      in_use_q <= '0;
    end
  end

  nic_deep_fifo #(
      .T(slot_t),
      .Depth(Slots)
  ) u_recycled (
      .clk_i,
      .rst_i,
      .valid_i(free_i),
      .ready_o(unused_ready),
      .item_i(free_slot_i),
      .commit_i(1'b1),
      .rollback_i(1'b0),
      .valid_o(recycled_valid),
      .ready_i(store_i && all_used),
      .item_o(recycled),
      .hides_o(unused_hides),
      .idle_o(none_recycled)
  );

  // ---- The lookup
  slot_t slot_of[Channels*Window];
  request_t requests[Slots];
  slot_t slot_q;

  assign ready_o = !setup_i.busy && (!valid_o || ready_i);
  assign next_moves_o = valid_i && ready_o;
  assign next_channel_o = step_i.channel;

  always_ff @(posedge clk_i) begin
    if (store_i) slot_of[{numbered_i.channel, numbered_i.psn[WindowBits-1:0]}] <= slot;
    if (looks_up_i) slot_q <= slot_of[{next_channel_i, next_psn_i[WindowBits-1:0]}];
  end

  always_ff @(posedge clk_i) begin
    if (store_i) requests[slot] <= numbered_i.request;
    if (next_moves_o) request_o <= requests[slot_q];
  end

  always_ff @(posedge clk_i) begin
    if (ready_o) valid_o <= valid_i;
    if (next_moves_o) begin
      step_o <= step_i;
      slot_o <= slot_q;
    end
    if (rst_i) valid_o <= 1'b0;
  end

  assign resending_o = valid_o && step_o.kind == StepResend;
  assign idle_o = !valid_o && (recycled_valid || none_recycled);

  logic unused;
  assign unused = ^{setup_i, numbered_i.psn, next_psn_i};
endmodule
