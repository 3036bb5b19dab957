// Good and bad frames pour into a small buffer. Each good one comes out whole, or is reported as an
// overflow, which may happen only if it might not fit.
module nic_receive_buffer_tb
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Packets = 4, Lines = 16;
  typedef logic [$bits(line_t)+$bits(incoming_t)+2:0] beat_t;

  logic rst_i, valid_i, is_payload_i, last_i, good_i, valid_o, ready_i, line_valid_o, line_ready_i;
  logic crowded_o, overflow_o, idle_o;
  line_t data_i, line_o;
  incoming_t packet_i, packet_o;

  nic_receive_buffer #(.Packets(Packets), .Lines(Lines)) u_dut (.*);
  // Its idle_o speaks only of packets.
  tb_run u_run (clk_i, rst_i, idle_o && !line_valid_o, '0);
  tb_source #(beat_t) u_in (clk_i, valid_i, 1'b1, {last_i, good_i, is_payload_i, packet_i, data_i});
  tb_sink #(incoming_t) u_packets (clk_i, valid_o, ready_i, packet_o);
  tb_sink #(line_t) u_lines (clk_i, line_valid_o, line_ready_i, line_o);

  line_t payload[$];
  int packets_held = 0, lines_held = 0, overflows = 0;
  int over_half_for = 0, low_for = 0;
  logic is_crowded = 1'b0;

  always @(posedge clk_i) begin
    for (int left = begins ? 500 : 0; left > 0; left--) begin
      automatic logic last = one_in(round % 2 == 0 ? 2 : 7) || left == 1;
      u_in.put({last, !one_in(5), !one_in(4), ($bits(beat_t) - 3)'(noise())});
    end
    if (valid_i && is_payload_i) begin
      payload.push_back(data_i);
      if (lines_held + payload.size() > Lines) is_crowded = 1'b1;
    end
    if (overflow_o && !resetting) begin
      check(valid_i && last_i && good_i, "only a good frame overflows");
      check(is_crowded || packets_held >= Packets, "a frame that fits is kept");
      overflows++;
    end else if (valid_i && last_i && good_i) begin
      u_packets.want(packet_i);
      for (int i = 0; i < payload.size(); i++) u_lines.want(payload[i]);
      packets_held++;
      lines_held += payload.size();
    end
    if (valid_i && last_i) begin
      payload.delete();
      is_crowded = 1'b0;
    end
    if (!resetting) begin
      packets_held -= int'(valid_o && ready_i);
      lines_held -= int'(line_valid_o && line_ready_i);
    end
    over_half_for = lines_held >= Lines / 2 || packets_held >= Packets / 2 ? over_half_for + 1 : 0;
    low_for = lines_held < Lines * 3 / 8 && packets_held < Packets * 3 / 8 ? low_for + 1 : 0;
    check(over_half_for < 4 || crowded_o, "it is crowded when half full");
    check(low_for < 4 || !crowded_o || resetting, "and no longer below three eighths");
    if (settled && round == 10) check(overflows > 0, "the bench fills the buffer");
  end
endmodule
