// Channels of every kind time out and make progress at random, while ports come and go and eras
// pass.
module nic_paths_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int EraOrder = 6;

  logic rst_i, timed_out_i, retires_i, moves_o, returns_o;
  logic [1:0] usable_i = '1, looks_up_i, wants_q = '0, holds_q = '0, fate_q;
  logic [7:0] inspected_flags_o;
  logic [63:0] now_i = '0;
  setup_t setup_i;
  channel_t next_channel_i[2], channels_q[2], channel_i;
  via_e via_o[2];

  nic_paths #(.EraOrder(EraOrder)) u_dut (.*);
  tb_run #(.LeastSeen(5000)) u_run (clk_i, rst_i, 1'b1, '0);
  tb_host u_host (clk_i, setup_i);

  assign looks_up_i = setup_i.busy ? '0 : wants_q;
  assign channel_i = channels_q[1];
  assign timed_out_i = holds_q[1] && !setup_i.busy && fate_q == 0;
  assign retires_i = holds_q[1] && !setup_i.busy && fate_q == 1;

  logic [7:0] flags[Channels];
  logic ports[Channels];
  int moved_in[Channels], returns = 0;

  function automatic logic may_move(channel_t channel);
    return flags[channel][7] && !flags[channel][2];
  endfunction

  function automatic via_e via_of(channel_t channel);
    logic port = ports[channel];
    if (may_move(channel) && !usable_i[port] && usable_i[!port]) port = !port;
    return flags[channel][2] ? ViaLoopback : port ? ViaSecond : ViaFirst;
  endfunction

  always @(posedge clk_i) begin
    automatic int era = int'(now_i >> EraOrder);
    automatic channel_t index = channel_t'(setup_i.index);
    automatic channel_config_t record = setup_i.record;
    now_i <= now_i + 1;
    if (begins) begin
      unfinished = 600;
      for (int i = 0; i < UsedChannels; i++) u_host.issue(CommandOpenChannel, i, 256'(noise()));
    end
    if (unfinished > 0) unfinished--;
    if (one_in(20)) usable_i <= one_in(2) ? '1 : 2'($urandom);
    fate_q  <= 2'(pick(one_in(8) ? 0 : 1, 3));
    wants_q <= 2'($urandom);

    for (int i = 0; i < 2; i++) begin
      next_channel_i[i] <= channel_t'($urandom);
      if (looks_up_i[i]) {holds_q[i], channels_q[i]} <= {1'b1, next_channel_i[i]};
      if (holds_q[i] && !setup_i.busy) begin
        check(via_o[i] == via_of(channels_q[i]), "each stage sees its channel's port");
        seen++;
      end
    end
    if (is_inspected(setup_i, CommandInspectChannel)) begin
      check(inspected_flags_o == {may_move(index), via_of(index) == ViaSecond, 6'd0},
            "it shows the inspected channel");
    end
    check(moves_o == (timed_out_i && may_move(channel_i) && usable_i == '1),
          "a time-out moves a channel that has somewhere to go");
    check(returns_o == (retires_i && ports[channel_i] != flags[channel_i][6] &&
                        (era - moved_in[channel_i]) % 8 >= 2), "it goes home two eras later");
    if (moves_o) {ports[channel_i], moved_in[channel_i]} = {!ports[channel_i], era};
    if (returns_o) ports[channel_i] = flags[channel_i][6];
    returns += int'(returns_o);
    if (sets(setup_i, CommandOpenChannel)) begin
      {flags[index], ports[index]} = {record.flags, record.flags[6]};
    end
    if (settled && round == 10) check(returns > 0, "some channel goes home");
  end
endmodule
