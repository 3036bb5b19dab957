// Frames whose ICRC falls at every place in a line get the right one, and bad frames a wrong one.
module nic_sealer_tb
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(exit_e)+$bits(frame_beat_t)-1:0] sealed_t;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, idle_o;
  unsealed_t unsealed_i;
  logic [31:0] crc_i;
  frame_beat_t beat_o;
  exit_e exit_o;

  nic_sealer u_dut (.*);
  tb_run #(.Rounds(5)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(logic [$bits(unsealed_t)+31:0]) u_in (clk_i, valid_i, ready_o, {crc_i, unsealed_i});
  tb_sink #(sealed_t) u_out (clk_i, valid_o, ready_i, {exit_o, beat_o});
  tb_icrc_check u_icrcs (clk_i, valid_o && ready_i, beat_o);

  function automatic void add_frame();
    bytes_t carried = random_bytes(pick_length(400));
    bytes_t frame = frame_of(envelope_t'(noise()), 8'($urandom), psn_t'($urandom), carried);
    exit_e exit = exit_e'(pick(0, 3));
    logic bad = one_in(6);
    for (int i = 0; i < lines_in(0, frame.size()); i++) begin
      unsealed_t unsealed = unsealed_of(frame, i, exit, bad);
      frame_beat_t care = meaning_of(unsealed.beat);
      care.data &= lanes_in(0, frame.size() - 4, i);
      u_in.put({crc_after(frame, i), unsealed});
      u_out.want({exit, unsealed.beat}, {2'b11, care});
    end
  endfunction

  always @(posedge clk_i) if (begins) repeat (60) add_frame();
endmodule
