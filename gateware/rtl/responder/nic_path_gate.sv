// Host memory, card memory and the application are separate paths, and a write on one could pass an
// earlier write on another. So a write that changes path waits here until all before it are
// visible.
module nic_path_gate
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  issued_t issued_i,

    output logic valid_o,
    input  logic ready_i,
    input  logic drained_i,  // the later stages hold no write, and every write is visible

    output events_t events_o
);
  logic [1:0] path, path_q;
  logic changes, drained_q;

  assign path = {issued_i.piece.address[CardMemoryBit], issued_i.piece.address[ApplicationBit]};
  assign changes = issued_i.holds_hazard && path != path_q;
  assign valid_o = valid_i && (!changes || drained_q);
  assign ready_o = ready_i && (!changes || drained_q);

  logic waited_q;

  always_ff @(posedge clk_i) begin
    drained_q <= drained_i && !(valid_o && ready_i);
    waited_q  <= valid_i && !valid_o;
    if (valid_o && ready_i && changes) path_q <= path;
    if (rst_i) {path_q, waited_q} <= '0;
  end

  always_comb begin
    events_o = '0;
    events_o[CounterPathChanges] = valid_i && !valid_o && !waited_q;
  end

  logic unused;
  assign unused = ^issued_i;
endmodule
