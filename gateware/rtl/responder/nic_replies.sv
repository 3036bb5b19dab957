// Holds replies until the writes before them are visible, and sends them in order. A posted write
// is visible once a later read has come back, so a read of no bytes follows at most every Interval
// cycles and covers all that were written meanwhile. ACKs of one channel that become free together
// leave as one.
module nic_replies
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
#(
    parameter int unsigned Interval = 32,
    parameter int unsigned Depth = 256
) (
    input logic clk_i,
    input logic rst_i,

    input  logic             valid_i,
    output logic             ready_o,
    input  executed_t        executed_i,
    input  logic      [63:0] written_i,   // an address that was lately written

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic      valid_o,
    input  logic      ready_i,
    output outgoing_t packet_o,

    output logic visible_o,  // every write that has come is
    output logic idle_o
);
  localparam int unsigned Tags = 8;
  localparam int unsigned TagBits = $clog2(Tags);

  // Counts of flushes wrap. A packet has two pieces at most, so two counts are never half a turn
  // apart.
  typedef logic [$clog2(Depth)+2:0] flushes_t;

  typedef struct packed {
    flushes_t needs;
    reply_t   reply;
  } waiting_t;

  // ---- Flush
  flushes_t begun_q, finished_q;
  logic [Tags-1:0] back_q;
  logic [$clog2(Interval+1)-1:0] rest_q;
  logic dirty_q, is_dirty, flushes;

  assign is_dirty = dirty_q || (valid_i && ready_o && executed_i.wrote);
  assign flushes = dirty_q && rest_q == '0 && !request_valid_o &&
      begun_q[TagBits:0] != {~finished_q[TagBits], finished_q[TagBits-1:0]};

  always_ff @(posedge clk_i) begin
    dirty_q <= is_dirty && !flushes;
    if (rest_q != '0) rest_q <= rest_q - 1'b1;
    if (request_ready_i) request_valid_o <= 1'b0;
    if (flushes) begin
      request_valid_o <= 1'b1;
      request_o <= '{tag: ClientFlush | 8'(begun_q[TagBits-1:0]), length: '0, address: written_i};
      begun_q <= begun_q + 1'b1;
      rest_q <= $bits(rest_q)'(Interval);
    end
    if (completion_valid_i && completion_i.tag >> TagBits == ClientFlush >> TagBits) begin
      back_q[completion_i.tag[TagBits-1:0]] <= 1'b1;
    end
    if (back_q[finished_q[TagBits-1:0]]) begin
      back_q[finished_q[TagBits-1:0]] <= 1'b0;
      finished_q <= finished_q + 1'b1;
    end
    if (rst_i) begin
      dirty_q <= 1'b0;
      rest_q <= '0;
      request_valid_o <= 1'b0;
      begun_q <= '0;
      finished_q <= '0;
      back_q <= '0;
    end
  end

  // ---- Wait
  waiting_t head;
  flushes_t surplus;
  logic head_valid, head_ready, is_free, waiting_idle, unused_hides;

  nic_deep_fifo #(
      .T(waiting_t),
      .Depth(Depth)
  ) u_waiting (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && executed_i.replies),
      .ready_o,
      .item_i({begun_q + flushes_t'(dirty_q || executed_i.wrote), executed_i.reply}),
      .commit_i(1'b1),
      .rollback_i(1'b0),
      .valid_o(head_valid),
      .ready_i(head_ready),
      .item_o(head),
      .hides_o(unused_hides),
      .idle_o(waiting_idle)
  );

  assign surplus = finished_q - head.needs;
  assign is_free = head_valid && !surplus[$bits(flushes_t)-1];

  // ---- Merge. A duplicate's ACK names an older PSN, so only the very next one may take over.
  reply_t reply_q, reply;
  psn_t following_q;
  logic held_q, is_ack_q, is_ack, merges, out_ready;

  assign is_ack = head.reply.opcode == Acknowledge && head.reply.syndrome == SyndromeAck;
  assign merges = held_q && is_ack_q && is_free && is_ack &&
      head.reply.channel == reply_q.channel && head.reply.psn == following_q;
  assign head_ready = is_free && (!held_q || merges || out_ready);

  always_ff @(posedge clk_i) begin
    if (out_ready) held_q <= 1'b0;
    if (head_ready) begin
      held_q <= 1'b1;
      reply_q <= head.reply;
      is_ack_q <= is_ack;
      following_q <= head.reply.psn + 1'b1;
    end
    if (rst_i) held_q <= 1'b0;
  end

  nic_fifo #(
      .T(reply_t),
      .Depth(2)
  ) u_out (
      .clk_i,
      .rst_i,
      .valid_i(held_q && !merges),
      .ready_o(out_ready),
      .item_i (reply_q),
      .valid_o,
      .ready_i,
      .item_o (reply)
  );

  always_comb begin
    packet_o = '0;
    packet_o.via = reply.port ? ViaSecond : ViaFirst;
    packet_o.discard = reply.discard;
    packet_o.channel = reply.channel;
    packet_o.opcode = reply.opcode;
    packet_o.psn = reply.psn;
    packet_o.payload_bytes = reply.payload_bytes;
    packet_o.payload_lane = reply.payload_lane;
    if (reply.opcode != ReadMiddle) begin
      packet_o.extension[31:0] = {swap24(reply.message), reply.syndrome};
      packet_o.extension_bytes = 7'(AethBytes);
    end
    if (reply.opcode == AtomicAcknowledge) begin
      packet_o.extension[95:32] = swap64(reply.value);
      packet_o.extension_bytes  = 7'(AtomicAckBytes);
    end
  end

  assign visible_o = !dirty_q && begun_q == finished_q;
  assign idle_o = visible_o && rest_q == '0 && waiting_idle && !held_q && !valid_o;

  logic unused;
  assign unused = ^{completion_i, executed_i.holds_hazard, surplus};
endmodule
