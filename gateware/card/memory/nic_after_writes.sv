// A queue in which an item that `waits` stays until every write that card memory had begun when it
// came has landed. Later writes go on meanwhile. Items keep their order, and one that has nothing
// to wait for passes through an empty queue in the same cycle.
module nic_after_writes
  import nic_memory_pkg::*;
#(
    parameter type T = logic [7:0]
) (
    input logic          clk_i,
    input logic          rst_i,
    input write_counts_t writes_i,

    input  logic valid_i,
    output logic ready_o,
    input  T     item_i,
    input  logic waits_i,

    output logic valid_o,
    input  logic ready_i,
    output T     item_o,

    output logic idle_o
);
  // Items are set free one in a cycle, whether or not they can leave. So `landed` is never more
  // than 64 + Depth past a ticket that is still to be compared, and its wrap does no harm.
  localparam int unsigned Depth = 32;
  localparam int unsigned Bits = $clog2(Depth);

  T items[Depth];
  logic [7:0] tickets[Depth];
  logic [Bits:0] write_q, free_q, read_q;
  logic [7:0] surplus;
  logic passes, push, frees, pop;

  assign passes = idle_o && (!waits_i || writes_i.settled);
  assign surplus = writes_i.landed - tickets[free_q[Bits-1:0]];
  assign push = valid_i && ready_o;
  assign frees = passes ? valid_i : free_q != write_q && !surplus[7];
  assign valid_o = passes ? valid_i : read_q != free_q;
  assign pop = valid_o && ready_i;
  assign item_o = idle_o ? item_i : items[read_q[Bits-1:0]];

  always_ff @(posedge clk_i) begin
    if (push) begin
      items[write_q[Bits-1:0]] <= item_i;
      tickets[write_q[Bits-1:0]] <= waits_i ? writes_i.begun : writes_i.landed;
      write_q <= write_q + 1'b1;
    end
    if (frees) free_q <= free_q + 1'b1;
    if (pop) read_q <= read_q + 1'b1;
    if (push != pop) begin
      idle_o  <= pop && read_q + 1'b1 == write_q;
      ready_o <= pop || write_q[Bits-1:0] + 1'b1 != read_q[Bits-1:0];
    end
    if (rst_i) begin
      write_q <= '0;
      free_q  <= '0;
      read_q  <= '0;
      idle_o  <= 1'b1;
      ready_o <= 1'b1;
    end
  end

  logic unused;
  assign unused = ^surplus;
endmodule
