// Card memory in the FPGA's own RAM, as an AXI4 slave for the bursts that nic_memory_pkg describes.
// It answers in order, and a write is visible once its last beat has been taken.
module board_ram
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
#(
    parameter int unsigned Order = 23  // log2 of its bytes
) (
    input logic clk_i,
    input logic rst_i,

    output memory_pages_t pages_o,
    input  to_memory_t    memory_i,
    output from_memory_t  memory_o
);
  (* ram_style = "ultra" *) line_t lines[2**(Order-6)];
  logic [Order-1:6] write_line_q, read_line_q;
  logic [7:0] beats_left_q;
  memory_id_t id_q;
  memory_read_beat_t beat_q;
  logic writing_q, responding_q, reading_q, beat_valid_q, writes, reads;

  assign pages_o = memory_pages_t'(1) << (Order - 12);
  assign writes = writing_q && !responding_q && memory_i.w_valid;
  assign reads = reading_q && (!beat_valid_q || memory_i.r_ready);
  assign memory_o = '{
          aw_ready: !writing_q,
          w_ready: writing_q && !responding_q,
          b_valid: responding_q,
          b_response: '0,
          ar_ready: !reading_q,
          r_valid: beat_valid_q,
          r: beat_q
      };

  for (genvar lane = 0; lane < 64; lane++) begin : gen_lane
    always_ff @(posedge clk_i) begin
      if (writes && memory_i.w.strobes[lane]) begin
        lines[write_line_q][8*lane+:8] <= memory_i.w.data[8*lane+:8];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!writing_q) begin
      {writing_q, write_line_q} <= {memory_i.aw_valid, memory_i.aw.address[Order-1:6]};
    end
    if (memory_i.b_ready) responding_q <= 1'b0;
    if (writes) begin
      write_line_q <= write_line_q + 1'b1;
      {writing_q, responding_q} <= {!memory_i.w.last, memory_i.w.last};
    end

    if (!reading_q) begin
      {reading_q, read_line_q} <= {memory_i.ar_valid, memory_i.ar.address[Order-1:6]};
      {id_q, beats_left_q} <= {memory_i.ar.id, memory_i.ar.length};
    end
    if (memory_i.r_ready) beat_valid_q <= 1'b0;
    if (reads) begin
      beat_valid_q <= 1'b1;
      beat_q <= '{last: beats_left_q == '0, id: id_q, response: '0, data: lines[read_line_q]};
      read_line_q <= read_line_q + 1'b1;
      beats_left_q <= beats_left_q - 1'b1;
      reading_q <= beats_left_q != '0;
    end
    if (rst_i) {writing_q, responding_q, reading_q, beat_valid_q} <= '0;
  end

  logic unused;
  assign unused = ^{memory_i.aw, memory_i.ar};
endmodule
