// Fills in the ICRC of outgoing frames, in one stage. Each beat comes with the CRC of whole lines,
// so the zeros from the ICRC's place to the end of its line are undone. A bad frame gets a wrong
// ICRC.
module nic_sealer
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic             valid_i,
    output logic             ready_o,
    input  unsealed_t        unsealed_i,
    input  logic      [31:0] crc_i,

    output logic        valid_o,
    input  logic        ready_i,
    output frame_beat_t beat_o,
    output exit_e       exit_o,

    output logic idle_o
);
  unsealed_t sealed_q;
  logic [31:0] partly_undone, icrc_q;

  assign ready_o = !valid_o || ready_i;
  assign idle_o  = !valid_o;

  always_ff @(posedge clk_i) begin
    if (ready_o) valid_o <= valid_i;
    if (valid_i && ready_o) sealed_q <= unsealed_i;
    if (rst_i) valid_o <= 1'b0;
  end

  // 2 + 4 (15 - icrc_word) zero bytes, undone by the low and then the high bits of icrc_word.
  for (genvar i = 0; i < 32; i++) begin : gen_bit
    localparam logic [3:0][31:0] Fine = {
      crc_undo_taps(5'(i), 16),
      crc_undo_taps(5'(i), 48),
      crc_undo_taps(5'(i), 80),
      crc_undo_taps(5'(i), 112)
    };
    localparam logic [3:0][31:0] Coarse = {
      crc_undo_taps(5'(i), 0),
      crc_undo_taps(5'(i), 128),
      crc_undo_taps(5'(i), 256),
      crc_undo_taps(5'(i), 384)
    };
    assign partly_undone[i] = valid_i && ^(crc_i & Fine[unsealed_i.icrc_word[1:0]]);
    always_ff @(posedge clk_i) begin
      if (ready_o && valid_i && unsealed_i.has_icrc) begin
        icrc_q[i] <= ^(partly_undone & Coarse[unsealed_i.icrc_word[3:2]]) ^ !unsealed_i.beat.bad;
      end
    end
  end

  // The ICRC starts two lanes into a word, so its second half may have a beat of its own.
  always_comb begin
    beat_o = sealed_q.beat;
    for (int word = 0; word < 16; word++) begin
      if (sealed_q.has_icrc && sealed_q.icrc_word == 4'(word)) begin
        beat_o.data[32*word+16+:16] = icrc_q[15:0];
      end
      if (sealed_q.beat.last && sealed_q.beat.bytes[5:2] == 4'(word)) begin
        beat_o.data[32*word+:16] = icrc_q[31:16];
      end
    end
  end

  assign exit_o = sealed_q.exit;
endmodule
