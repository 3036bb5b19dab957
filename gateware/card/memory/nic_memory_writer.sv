// The write channels of the AXI master: turns each DMA write into one burst, a beat in every cycle,
// and counts the responses. With one ID for all, writes to a place land in order. A write outside
// the memory goes nowhere.
module nic_memory_writer
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic                valid_i,
    output logic                ready_o,
    input  dma_request_t        write_i,
    input  logic         [63:0] strobes_i,  // a byte is written only if it is set here too
    input  logic                outside_i,

    output logic               aw_valid_o,
    input  logic               aw_ready_i,
    output memory_burst_t      aw_o,
    output logic               w_valid_o,
    input  logic               w_ready_i,
    output memory_write_beat_t w_o,
    input  logic               b_valid_i,   // always taken

    output write_counts_t writes_o,
    output logic          refused_o   // a write was outside
);
  typedef struct packed {
    memory_line_t line;
    logic [1:0]   more_lines;
  } start_t;

  logic starts_ready, beats_ready, crowded_q, first_q, dropping_q, moves, drops, begins;
  logic [7:0] last_byte;  // counted from the start of the first line
  logic [63:0] strobes;
  start_t start;

  assign ready_o = starts_ready && beats_ready && !crowded_q;
  assign moves = valid_i && ready_o;
  assign drops = first_q ? outside_i : dropping_q;
  assign begins = moves && first_q && !outside_i;
  assign last_byte = 8'(write_i.address[5:0]) + write_i.length[7:0] - 1'b1;

  always_comb begin
    strobes = strobes_i;
    if (first_q) strobes &= {64{1'b1}} << write_i.address[5:0];
    if (write_i.last) strobes &= {64{1'b1}} >> ~last_byte[5:0];
  end

  nic_fifo #(
      .T(start_t),
      .Depth(4)
  ) u_starts (
      .clk_i,
      .rst_i,
      .valid_i(begins),
      .ready_o(starts_ready),
      .item_i ({write_i.address[MemoryAddressBits-1:6], last_byte[7:6]}),
      .valid_o(aw_valid_o),
      .ready_i(aw_ready_i),
      .item_o (start)
  );

  assign aw_o = '{
          id: '0,
          address: {start.line, 6'd0},
          length: 8'(start.more_lines),
          size: MemoryBeatSize,
          burst: MemoryIncrementing
      };

  nic_fifo #(
      .T(memory_write_beat_t),
      .Depth(4)
  ) u_beats (
      .clk_i,
      .rst_i,
      .valid_i(moves && !drops),
      .ready_o(beats_ready),
      .item_i ({write_i.last, strobes, write_i.data}),
      .valid_o(w_valid_o),
      .ready_i(w_ready_i),
      .item_o (w_o)
  );

  always_ff @(posedge clk_i) begin
    if (moves) begin
      first_q <= write_i.last;
      dropping_q <= drops;
    end
    refused_o <= moves && first_q && outside_i;
    if (begins) writes_o.begun <= writes_o.begun + 1'b1;
    if (b_valid_i) writes_o.landed <= writes_o.landed + 1'b1;
    if (begins != b_valid_i) begin
      writes_o.settled <= b_valid_i && writes_o.landed + 1'b1 == writes_o.begun;
    end
    // A cycle late, so one more burst may begin.
    crowded_q <= writes_o.begun - writes_o.landed >= 8'd62;
    if (rst_i) begin
      first_q <= 1'b1;
      refused_o <= 1'b0;
      crowded_q <= 1'b0;
      writes_o <= '{begun: '0, landed: '0, settled: 1'b1};
    end
  end

  logic unused;
  assign unused = ^{write_i.write, write_i.notify, write_i.tag, write_i.length, write_i.address};
endmodule
