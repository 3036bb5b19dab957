// Cuts fetched blocks into descriptors, one in each cycle. A descriptor that runs past its line or
// its block comes out marked as malformed.
module nic_unpacker
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic       block_valid_i,
    output logic       block_ready_o,
    input  block_t     block_i,
    input  logic       line_valid_i,
    output logic       line_ready_o,
    input  read_line_t line_i,

    output logic        valid_o,
    input  logic        ready_i,
    output descriptor_t descriptor_o,

    output logic idle_o
);
  // ---- Hold a line, with the size that a descriptor would have at each of its granules
  turn_t turn_q;
  line_t line_q;
  logic [2:0] sizes_q[4], size, reach, end_q;
  logic [1:0] granule_q;
  bookmark_t start_q;
  position_t line_start, next_start, left;
  logic [13:0] following_q;  // the line after this one
  logic in_block_q, unreadable_q, take_line, ends_line;

  assign size = sizes_q[granule_q];
  assign reach = 3'(granule_q) + size;
  assign ends_line = reach >= end_q;
  assign line_ready_o = (!valid_o || (ready_i && ends_line)) && block_valid_i;
  assign take_line = line_valid_i && line_ready_o;

  assign next_start = in_block_q ? {following_q, 2'b00} : block_i.start.position;
  assign line_start = {next_start[15:2], 2'b00};
  assign left = block_i.stop - line_start;
  assign block_ready_o = take_line && left <= 16'd4;

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      valid_o <= !ends_line;
      granule_q <= reach[1:0];
      start_q <= '{position: start_q.position + position_t'(size), default: '0};
    end
    if (take_line) begin
      valid_o <= 1'b1;
      line_q <= line_i.data;
      turn_q <= block_i.turn;
      for (int i = 0; i < 4; i++) begin
        sizes_q[i] <= granules_of(line_i.data[128*i+:8], line_i.data[128*i+8+:8]);
      end
      granule_q <= next_start[1:0];
      start_q <= block_i.start;
      if (in_block_q) start_q <= '{position: next_start, default: '0};
      following_q <= next_start[15:2] + 1'b1;
      end_q <= left <= 16'd4 ? left[2:0] : 3'd4;
      in_block_q <= left > 16'd4;
      unreadable_q <= line_i.error;
    end
    if (rst_i) begin
      valid_o <= 1'b0;
      in_block_q <= 1'b0;
    end
  end

  // Only a descriptor that starts early in its line has later granules.
  assign descriptor_o = '{
          turn: turn_q,
          ends_turn: !in_block_q && ends_line,
          continues: 1'b0,
          error: unreadable_q ? ErrorLocalAccess : reach > end_q ? ErrorMalformed : ErrorNone,
          start: start_q,
          granules: size,
          words: {
            line_q[511:384],
            granule_q[0] ? line_q[511:384] : line_q[383:256],
            granule_q[1] ? line_q[511:384] : granule_q[0] ? line_q[383:256] : line_q[255:128],
            line_q[128*granule_q+:128]
          }
      };
  assign idle_o = !valid_o && !in_block_q;
endmodule
