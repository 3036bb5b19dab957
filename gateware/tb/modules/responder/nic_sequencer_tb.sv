// Requests in order, repeated, early, malformed and from strangers, across the wrap of the PSN.
module nic_sequencer_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
  import tb_peer_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(action_t)+$bits(claim_t)-1:0] decision_t;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, idle_o;
  setup_t setup_i;
  settings_t settings_i, settings;
  incoming_t packet_i;
  action_t action_o;
  claim_t claim_o;
  psn_t inspected_o;
  events_t events_o;

  nic_sequencer u_dut (.*);
  tb_run #(.LeastSeen(5000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(incoming_t) u_in (clk_i, valid_i, ready_o, packet_i);
  tb_sink #(decision_t) u_out (clk_i, valid_o, ready_i, {action_o, claim_o});

  function automatic void add_request();
    incoming_t packet = pick_request(int'(settings.mtu));
    claim_t claim, claim_care = '1;
    action_t action = order(packet, int'(settings.mtu), claim), care = '1;
    care.read_opcode = '0;
    if (action.kind != ActRefuse) care.refusal = refusal_e'(0);
    if (action.kind != ActAtomic) {care.is_32, care.atomic, care.operand, care.expected} = '0;
    if (!(action.kind inside {ActAtomic, ActReplay})) begin
      {care.fetching, care.replay_index, care.replay_count} = '0;
    end
    if (action.kind == ActDrop) {care.duplicate, care.psn, care.message} = '0;
    if (claim.right == '0) claim_care = '{right: '1, default: '0};
    if (action.kind inside {ActRead, ActWrite}) claim_care.length = '1;
    u_in.put(packet);
    u_out.want({action, claim}, {care, claim_care});
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      for (int i = 0; i < UsedRegions; i++) void'(pick_region(i));
      for (int i = 0; i < UsedChannels; i++) u_host.issue(CommandOpenChannel, i, connect(i));
      u_host.issue(CommandCloseChannel, ClosedChannel, connections[ClosedChannel].record);
      repeat (600) add_request();
    end
    if (is_inspected(setup_i, CommandInspectChannel) && unsent == 0 && idle_o) begin
      check(inspected_o == connections[channel_t'(setup_i.index)].expected,
            "it shows the next PSN");
    end
  end
endmodule
