// Cuts the host's requests into accesses, in order: a write into aligned 8-byte steps, or whole
// lines where it covers a push line; anything that needs an answer into one step. Messages, and
// requests that the block marks as corrupt in their last beat, are dropped.
module pcie_cq_parser
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import pcie_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic     cq_valid_i,
    output logic     cq_ready_o,
    /* verilator lint_off UNUSEDSIGNAL */
    input  cq_beat_t cq_i,
    /* verilator lint_on UNUSEDSIGNAL */

    output logic request_dropped_o,  // one that needed an answer

    output logic    access_valid_o,
    input  logic    access_ready_i,
    output access_t access_o,
    output line_t   data_o
);
  localparam int unsigned DescriptorDwords = 4;

  typedef struct packed {
    logic [3:0]  request_type;
    logic [3:0]  first_enables;
    logic [3:0]  last_enables;
    logic [8:0]  dwords;         // of a write, which has at most 1,024 bytes
    logic [2:0]  bar;
    logic [39:2] address;
    ring_line_t  start_line;
  } header_t;

  logic beat_valid_q, first_q, last_q, discontinue_q, taken, header_valid;
  line_t beat_q;
  ring_line_t stored_q, oldest_q;
  header_t found_q, header;
  logic [3:0] level;
  /* verilator lint_off UNUSEDSIGNAL */
  request_descriptor_t descriptor;
  /* verilator lint_on UNUSEDSIGNAL */

  assign taken = cq_valid_i && cq_ready_o;
  assign descriptor = cq_i.data[127:0];

  always_ff @(posedge clk_i) begin
    // Two beats are on their way to the ring and the queue before this takes effect.
    cq_ready_o <= level < 6 && ring_line_t'(stored_q - oldest_q) < 29;
    beat_valid_q <= taken;
    beat_q <= cq_i.data;
    last_q <= cq_i.last;
    discontinue_q <= cq_i.user.discontinue;
    if (taken) first_q <= cq_i.last;
    if (beat_valid_q) stored_q <= stored_q + 1'b1;
    if (first_q) begin
      found_q <= '{
          request_type: descriptor.request_type,
          first_enables: cq_i.user.first_enables[3:0],
          last_enables: cq_i.user.last_enables[3:0],
          dwords: descriptor.dwords[8:0],
          bar: bar_of(descriptor),
          address: offset_of(descriptor),
          start_line: stored_q + 6'(beat_valid_q)
      };
    end
    if (rst_i) begin
      cq_ready_o <= 1'b0;
      beat_valid_q <= 1'b0;
      first_q <= 1'b1;
      stored_q <= '0;
    end
  end

  logic advance, load, walking_q, needs_answer_q, is_push_line, ends, is_message, wanted;
  logic [3:0] first_enables_q, last_enables_q;
  logic [2:0] bar_q;
  logic [39:3] address_q;
  logic [1:0][3:0] strobes;
  logic is_first_q, to_registers;
  ring_dword_t position_q;
  // The dwords that are written in full are from `skip_q` up to `reach_q`, counted from address_q.
  // Outside the first BAR, those that are written in part count too.
  logic [1:0] skip_q;
  logic [8:0] reach_q;
  access_t step, reading_q, read_q;
  logic reading_valid_q, read_valid_q;
  line_t data;

  assign is_message = found_q.request_type >= FirstMessageType;
  assign wanted = !discontinue_q && !is_message;
  assign request_dropped_o = beat_valid_q && last_q && discontinue_q && !is_message &&
      found_q.request_type != MemoryWrite;

  shell_fifo #(
      .Width($bits(header_t)),
      .DepthOrder(3)
  ) u_headers (
      .clk_i,
      .rst_i,
      .push_i (beat_valid_q && last_q && wanted),
      .item_i (found_q),
      .level_o(level),
      .valid_o(header_valid),
      .ready_i(load),
      .item_o (header)
  );

  for (genvar i = 0; i < 2; i++) begin : g_strobes
    assign strobes[i] = skip_q > i || reach_q <= i ? '0 :
        is_first_q && skip_q == i ? first_enables_q : reach_q == i + 1 ? last_enables_q : '1;
  end

  assign to_registers = header.bar == RegisterBar;
  assign is_push_line = bar_q == RegisterBar && {address_q[22:3], 3'b0} >= 23'(DoorbellPages) &&
      {address_q[11:3], 3'b0} >= 12'(DoorbellPush) && address_q[5:3] == 0;
  assign step = '{
          needs_answer: needs_answer_q,
          whole_line: is_push_line && skip_q == 0 && reach_q >= 16,
          halves: {skip_q <= 1 && reach_q >= 2, skip_q == 0 && reach_q >= 1},
          first_enables: first_enables_q,
          last_enables: last_enables_q,
          bar: bar_q,
          strobes: strobes,
          address: address_q
      };
  assign ends = needs_answer_q || reach_q <= 2 || step.whole_line && reach_q == 16;
  assign load = advance && (!walking_q || ends);

  always_ff @(posedge clk_i) begin
    if (load) begin
      walking_q <= header_valid;
      needs_answer_q <= header.request_type != MemoryWrite;
      first_enables_q <= header.first_enables;
      last_enables_q <= header.last_enables;
      bar_q <= header.bar;
      address_q <= header.address[39:3];
      is_first_q <= 1'b1;
      skip_q <= 2'(header.address[2]) + 2'(to_registers && header.first_enables != '1);
      reach_q <= header.dwords + 9'(header.address[2]) -
          9'(to_registers && header.dwords != 1 && header.last_enables != '1);
      position_q <= {header.start_line[4:0], 4'd0};
      if (header.request_type == MemoryWrite)
        position_q[3:0] <= 4'(DescriptorDwords) - 4'(header.address[2]);
      // With nothing queued, all that the ring must keep is the request that is coming in.
      if (header_valid) oldest_q <= header.start_line;
      else oldest_q <= first_q && !beat_valid_q ? stored_q : found_q.start_line;
    end else if (advance) begin
      // No request crosses a page.
      address_q[11:3] <= address_q[11:3] + (step.whole_line ? 9'd8 : 9'd1);
      position_q <= position_q + (step.whole_line ? 9'd16 : 9'd2);
      reach_q <= reach_q - (step.whole_line ? 9'd16 : 9'd2);
      skip_q <= '0;
      is_first_q <= 1'b0;
    end

    if (advance) begin
      reading_valid_q <= walking_q;
      reading_q <= step;
      read_valid_q <= reading_valid_q;
      read_q <= reading_q;
    end

    if (rst_i) begin
      walking_q <= 1'b0;
      reading_valid_q <= 1'b0;
      read_valid_q <= 1'b0;
      oldest_q <= '0;
    end
  end

  pcie_ring u_ring (
      .clk_i,
      .write_i(beat_valid_q),
      .line_i(stored_q[4:0]),
      .data_i(beat_q),
      .enable_i(advance),
      .position_i(position_q),
      .data_o(data)
  );

  shell_skid #(
      .Width($bits(access_t) + $bits(line_t))
  ) u_output (
      .clk_i,
      .rst_i,
      .valid_i(read_valid_q),
      .ready_o(advance),
      .item_i ({read_q, data}),
      .valid_o(access_valid_o),
      .ready_i(access_ready_i),
      .item_o ({access_o, data_o})
  );
endmodule
