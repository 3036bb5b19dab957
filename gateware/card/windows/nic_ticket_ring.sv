// Gives out 64 tickets, and puts results back in the order of their requests. The result that the
// oldest ticket waits for shows in the cycle in which it comes.
module nic_ticket_ring
  import nic_platform_pkg::*;
#(
    parameter type T = logic [7:0]
) (
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,  // it can do nothing until a result comes

    output logic       room_o,
    output logic [5:0] ticket_o,    // the next to be added
    input  logic       add_i,
    input  logic       awaits_i,    // a result; otherwise `response_i` stands
    input  logic [1:0] response_i,
    input  T           item_i,

    input logic       result_valid_i,
    input logic [5:0] result_ticket_i,
    input logic       result_failed_i,

    output logic       valid_o,
    input  logic       ready_i,
    output logic [5:0] oldest_o,
    output logic       fresh_o,     // its result is on the inputs now
    output logic [1:0] response_o,
    output T           item_o
);
  typedef struct packed {
    logic       awaits;
    logic [1:0] response;
    T           item;
  } entry_t;

  entry_t entries[64];
  logic failures[64];
  entry_t oldest;
  logic [63:0] finished_q;
  logic [6:0] tail_q, head_q;

  assign ticket_o = tail_q[5:0];
  assign oldest_o = head_q[5:0];
  assign room_o = (tail_q ^ head_q) != 7'd64;
  assign oldest = entries[oldest_o];
  assign fresh_o = result_valid_i && result_ticket_i == oldest_o;
  assign valid_o = fresh_o || (tail_q != head_q && finished_q[oldest_o]);
  assign idle_o = !valid_o;
  assign item_o = oldest.item;
  assign response_o = !oldest.awaits ? oldest.response :
      (fresh_o ? result_failed_i : failures[oldest_o]) ? ResponseSlaveError : ResponseOkay;

  always_ff @(posedge clk_i) begin
    if (add_i) begin
      entries[ticket_o] <= '{awaits: awaits_i, response: response_i, item: item_i};
      finished_q[ticket_o] <= !awaits_i;
      tail_q <= tail_q + 1'b1;
    end
    if (result_valid_i) begin
      failures[result_ticket_i]   <= result_failed_i;
      finished_q[result_ticket_i] <= 1'b1;
    end
    if (valid_o && ready_i) head_q <= head_q + 1'b1;
    if (rst_i) begin
      tail_q <= '0;
      head_q <= '0;
    end
  end
endmodule
