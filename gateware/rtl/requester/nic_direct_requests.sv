// Turns the direct port's requests into packets for the sender, ahead of those of queues. It adds
// no cycle: the sender copies a request where it lies, and the port is told a cycle later.
module nic_direct_requests
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic clk_i,
    input logic rst_i,
    input logic pause_i,

    input  logic            direct_valid_i,
    output logic            direct_ready_o,
    input  direct_request_t direct_i,
    input  logic            verdict_valid_i,

    input  logic    queued_valid_i,
    output logic    queued_ready_o,
    input  packet_t queued_i,

    // The choice may change until a packet moves.
    output logic    valid_o,
    input  logic    ready_i,
    output packet_t packet_o,

    output logic idle_o
);
  logic judging_q, goes, is_read, is_write, fetches, well_formed;

  assign goes = direct_valid_i && !judging_q && !pause_i;
  assign valid_o = goes || queued_valid_i;
  assign queued_ready_o = ready_i && !goes;
  assign idle_o = !judging_q;

  always_ff @(posedge clk_i) begin
    direct_ready_o <= goes && ready_i && !rst_i;
    judging_q <= (judging_q ? !verdict_valid_i : goes && ready_i) && !rst_i;
  end

  assign is_write = direct_i.kind == DirectWrite;
  assign is_read = direct_i.kind == DirectRead;
  assign fetches = direct_i.kind == DirectFetchingAtomic;
  assign well_formed = (is_write || !direct_i.counted) &&
      (is_write || is_read ?
       direct_i.length != '0 && direct_i.length <= 7'(is_write ? InlineBytes : LineBytes) :
       is_sound_atomic(direct_i.atomic, direct_i.address[2:0]));

  always_comb begin
    packet_o = queued_i;
    if (goes) begin
      packet_o = '0;
      packet_o.direct = 1'b1;
      packet_o.error = well_formed ? ErrorNone : ErrorMalformed;
      packet_o.channel = direct_i.channel;
      packet_o.request = '{
          queue_id: queue_t'(direct_i.queue_id),
          epoch: direct_i.epoch,
          domain: direct_i.domain,
          effect: '{owner: direct_i.counted ? ForStore : ForDirect, default: '0},
          receipt: direct_i.counted ? '0 : direct_i.ticket,
          answer: is_read ? AnswerRead : fetches ? AnswerAtomic : AnswerNone,
          uses_memory: 1'b0,
          opcode: is_write ? WriteOnly : is_read ? ReadRequest :
          atomic_opcode(direct_i.atomic, fetches),
          length: length_t'(direct_i.length),
          key: direct_i.key,
          address: direct_i.address,
          body: direct_i.body
      };
    end
  end

  logic unused;
  assign unused = ^direct_i.queue_id;
endmodule
