// Chooses the port for each channel's requests. A channel that may move takes the other port while
// its own is unusable, and changes ports whenever its timer runs out, which covers a loss anywhere
// on the way there or back. Its PSNs run on regardless, so the peer sees at worst duplicates.
//
// One or two eras after a move it tries its own port again. If that is still dead, that costs one
// more time-out.
module nic_paths
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
#(
    parameter int unsigned EraOrder = 20
) (
    input logic        clk_i,
    input setup_t      setup_i,
    input logic [63:0] now_i,
    input logic [ 1:0] usable_i,

    // Two stages look up the channel that they hold from the next cycle. 0: the sender; 1: the
    // retirer.
    input  logic     [1:0] looks_up_i,
    input  channel_t       next_channel_i[2],
    output via_e           via_o         [2],

    // What happens to the retirer's channel.
    input  channel_t channel_i,
    input  logic     timed_out_i,
    input  logic     retires_i,
    output logic     moves_o,
    output logic     returns_o,

    output logic [7:0] inspected_flags_o
);
  channel_config_t record;
  path_t opened, paths[2], path_d;
  logic [1:0] ports;

  assign record = setup_i.record;
  assign opened = '{
          loopback: |(record.flags & ChannelLoopback),
          may_move: (record.flags & (ChannelFailover | ChannelLoopback)) == ChannelFailover,
          home: |(record.flags & ChannelSecondPort),
          port: |(record.flags & ChannelSecondPort),
          moved_in: '0
      };

  for (genvar i = 0; i < 2; i++) begin : gen_stage
    nic_state_table #(
        .T(path_t),
        .Depth(Channels)
    ) u_paths (
        .clk_i,
        .setup_i,
        .set_i(sets(setup_i, CommandOpenChannel)),
        .set_entry_i(opened),
        .load_i(looks_up_i[i]),
        .index_i(next_channel_i[i]),
        .entry_o(paths[i]),
        .write_i(timed_out_i || retires_i),
        .write_index_i(channel_i),
        .write_entry_i(path_d)
    );

    assign ports[i] = paths[i].may_move && usable_i[0] != usable_i[1] ? usable_i[1] : paths[i].port;
    assign via_o[i] = paths[i].loopback ? ViaLoopback : via_e'({1'b0, ports[i]});
  end

  era_t era, age;
  logic may_leave, is_homesick;

  assign era = era_t'(now_i >> EraOrder);
  assign age = era - paths[1].moved_in;
  assign may_leave = paths[1].may_move && &usable_i;
  assign is_homesick = paths[1].port != paths[1].home && age >= era_t'(2);
  assign moves_o = timed_out_i && may_leave;
  assign returns_o = retires_i && is_homesick;

  always_comb begin
    path_d = paths[1];
    if (moves_o) {path_d.port, path_d.moved_in} = {!paths[1].port, era};
    if (returns_o) path_d.port = paths[1].home;
  end

  assign inspected_flags_o = (via_o[0] == ViaSecond ? ChannelSecondPort : '0) |
      (paths[0].may_move ? ChannelFailover : '0);

  logic unused;
  assign unused = ^record;
endmodule
