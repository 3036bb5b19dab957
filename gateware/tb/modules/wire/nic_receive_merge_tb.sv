// Both ports give packets, and each is held now and then. Every packet comes out in its port's
// order, and the lines in the order of the packets, however far those run ahead.
module nic_receive_merge_tb
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid_o, ready_i, line_valid_o, line_ready_i;
  logic [1:0] holds_i = '0, valid_i, ready_o, line_valid_i, line_ready_o;
  incoming_t packet_i[2], packet_o;
  line_t line_i[2], line_o;

  nic_receive_merge #(.Depth(8)) u_dut (.*);
  tb_run #(.LeastSeen(1000)) u_run (clk_i, rst_i, 1'b1, '0);
  tb_stall #(incoming_t) u_out (clk_i, valid_o, ready_i, packet_o);
  tb_sink #(line_t) u_lines (clk_i, line_valid_o, line_ready_i, line_o);

  // A line holds its packet's PSN and its own number.
  function automatic line_t line_for(incoming_t packet, int index);
    return {16{packet.psn, 8'(index)}};
  endfunction

  function automatic int lines_for(incoming_t packet);
    return lines_in(int'(packet.payload_lane), int'(packet.payload_bytes));
  endfunction

  for (genvar port = 0; port < 2; port++) begin : gen_port
    tb_source #(incoming_t) u_packets (clk_i, valid_i[port], ready_o[port], packet_i[port]);
    tb_source #(line_t) u_payloads (clk_i, line_valid_i[port], line_ready_o[port], line_i[port]);
    tb_scoreboard #(incoming_t) u_board (
        clk_i, valid_o && ready_i && packet_o.port == port, packet_o
    );

    int given_while_held = 0, passed_over = 0;

    always @(posedge clk_i) begin
      automatic logic moves = valid_o && ready_i && !resetting;
      for (int left = begins ? 40 : 0; left > 0; left--) begin
        automatic incoming_t packet = incoming_t'(noise());
        packet.port = 1'(port);
        if (one_in(6)) begin
          {packet.opcode, packet.extension.operand[31:0]} = {8'h0c, swap32(pick(510, 513))};
        end
        packet.payload_bytes = one_in(4) ? '0 : length_t'(pick_length(one_in(8) ? 4096 : 200));
        gen_port[port].u_packets.put(packet);
        gen_port[port].u_board.want(packet);
        for (int i = 0; i < lines_for(packet); i++) begin
          gen_port[port].u_payloads.put(line_for(packet, i));
        end
      end
      given_while_held += int'(moves && packet_o.port == port);
      if (!holds_i[port]) given_while_held = 0;
      check(given_while_held <= 1, "a port that is held gives at most one more packet");
      passed_over += int'(moves);
      if (!valid_i[port] || holds_i[port] || (moves && packet_o.port == port)) passed_over = 0;
      check(passed_over <= 1, "the ports take turns");
    end
  end

  int asked_at = -100;

  always @(posedge clk_i) begin
    if (one_in(40)) holds_i <= 2'($urandom & $urandom);
    if (valid_o && ready_i && !resetting) begin
      check(cycle - asked_at > 8, "nothing follows a large read for eight cycles");
      if (packet_o.opcode == 8'h0c && swap32(packet_o.extension.operand[31:0]) > 511) begin
        asked_at = cycle;
      end
      for (int i = 0; i < lines_for(packet_o); i++) u_lines.want(line_for(packet_o, i));
    end
  end
endmodule
