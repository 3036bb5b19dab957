// Turns in which most packets are small puts, and some differ from their neighbour in one thing
// that must keep them apart. Runs are merged four at a time, and only for channels that allow it.
module nic_packer_tb
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int PlainChannel = 2;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, idle_o;
  setup_t setup_i;
  packet_t packet_i, packet_o;
  events_t events_o;

  nic_packer u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(packet_t) u_in (clk_i, valid_i, ready_o, packet_i);
  tb_sink #(packet_t, 1'b0) u_out (clk_i, valid_o, ready_i, packet_o);

  function automatic packet_t neighbour_of(packet_t previous);
    packet_t packet = packet_t'(noise());
    packet.packable = !one_in(10);
    packet.channel = one_in(12) ? 16'(pick(0, PlainChannel)) : previous.channel;
    packet.request.key = previous.request.key ^ 32'(one_in(20)) << pick(0, 31);
    packet.request.address[63:32] =
        previous.request.address[63:32] ^ 32'(one_in(20)) << pick(0, 31);
    packet.request.effect.holds_back = previous.request.effect.holds_back ^ one_in(20);
    if (packet.packable) begin
      {packet.request.opcode, packet.request.effect.completes} = {WriteOnly, 3'd1};
    end
    return packet;
  endfunction

  function automatic logic [81:0] kind_of(packet_t packet);
    return {packet.packable, packet.channel, packet.request.key, packet.request.address[63:32],
            packet.request.effect.holds_back};
  endfunction

  function automatic void add_turn();
    packet_t packet = '0, run = '0;
    int length = 0;
    for (int left = pick(1, 14); left > 0; left--) begin
      packet = neighbour_of(packet);
      packet.ends_turn = left == 1;
      u_in.put(packet);
      if (length inside {[1 : 3]} && run.packable && kind_of(packet) == kind_of(run) &&
          int'(run.channel) != PlainChannel) begin
        logic [31:0] address = {<<8{packet.request.address[31:0]}};
        run.request.body[64+96*(length-1)+:96] = {packet.request.body[63:0], address};
        length++;
        {run.request.opcode, run.request.effect.completes} = {8'he1, 3'(length)};
        {run.ends_turn, run.after} = {packet.ends_turn, packet.after};
        count(CounterPackedPuts);
      end else begin
        if (length != 0) u_out.want(run);
        run = packet;
        length = 1;
        if (run.packable) run.request.body[383:64] = '0;
      end
    end
    u_out.want(run);
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      for (int i = 0; i <= PlainChannel; i++) begin
        automatic channel_config_t record = pick_channel(i);
        record.flags = i != PlainChannel ? ChannelVendorOpcodes | ChannelPacks :
            one_in(2) ? ChannelVendorOpcodes : ChannelPacks;
        u_host.issue(CommandOpenChannel, i, record);
      end
      repeat (60) add_turn();
    end
  end
endmodule
