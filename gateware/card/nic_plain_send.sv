// Holds one frame, which the kernel writes 8 bytes at a time, and sends it between the core's.
// The core's frames pass through a multiplexer and no register.
module nic_plain_send
  import nic_port_pkg::*;
  import nic_abi_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic        write_i,  // value_i is 8 bytes of the frame
    input  logic [7:0]  word_i,
    input  logic        send_i,   // value_i is its length; ignored if 0 or too long
    input  logic [63:0] value_i,
    output logic        busy_o,   // both are ignored meanwhile

    input  logic        core_valid_i,
    output logic        core_ready_o,
    input  frame_beat_t core_i,

    output logic        wire_valid_o,
    input  logic        wire_ready_i,
    output frame_beat_t wire_o,
    output logic        own_o    // that beat is not the core's
);

  logic [7:0][63:0] lines_q[32];
  logic [10:0] end_q;  // the offset of the last byte
  logic [4:0] line_q;
  logic last, turn;

  assign last = line_q == end_q[10:6];

  nic_plain_turn u_turn (
      .clk_i,
      .rst_i,
      .ready_i(wire_ready_i),
      .core_valid_i,
      .core_last_i(core_i.last),
      .port_wants_i(busy_o),
      .port_last_i(last),
      .port_turn_o(turn)
  );

  assign own_o = turn;
  assign wire_valid_o = turn || core_valid_i;
  assign core_ready_o = !turn && wire_ready_i;

  always_comb begin
    wire_o = core_i;
    if (turn) begin
      wire_o.last  = last;
      wire_o.bad   = 1'b0;
      wire_o.bytes = last ? 7'(end_q[5:0]) + 7'd1 : 7'd64;
      wire_o.data  = lines_q[line_q];
    end
  end

  always_ff @(posedge clk_i) begin
    if (write_i && !busy_o) lines_q[word_i[7:3]][word_i[2:0]] <= value_i;
  end

  always_ff @(posedge clk_i) begin
    if (send_i && !busy_o) begin
      busy_o <= value_i != '0 && value_i <= 64'(PlainFrameBytes);
      end_q  <= value_i[10:0] - 1'b1;
      line_q <= '0;
    end else if (turn && wire_ready_i) begin
      busy_o <= !last;
      line_q <= line_q + 1'b1;
    end
    if (rst_i) busy_o <= 1'b0;
  end

endmodule
