// Actions of every kind, allowed or not, and reads from no bytes to several MTUs.
module nic_access_planner_tb
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(action_t)+$bits(address_t)+$bits(mapping_t)+32:0] judged_t;
  typedef logic [$bits(action_t)+$bits(access_t)-1:0] planned_t;

  logic rst_i, valid_i, ready_o, allowed_i, valid_o, ready_i, idle_o;
  settings_t settings_i, settings;
  action_t action_i, action_o;
  address_t address_i;
  logic [31:0] length_i;
  mapping_t mapping_i;
  access_t access_o;
  events_t events_o;

  nic_access_planner u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_source #(judged_t) u_in (
      clk_i, valid_i, ready_o, {action_i, allowed_i, address_i, length_i, mapping_i}
  );
  tb_sink #(planned_t) u_out (clk_i, valid_o, ready_i, {action_o, access_o});

  function automatic void add_action();
    action_t action = action_t'(noise());
    access_t access = access_t'(noise());
    int mtu = int'(settings.mtu);
    int length = one_in(2) ? pick(0, 4) * mtu + pick(0, 1) : pick_length(4 * mtu);
    int packets = 1;
    logic accesses, allowed;
    action.kind = one_in(3) ? ActRead : act_e'(pick(0, int'(ActReplay)));
    accesses = length != 0 && action.kind inside {ActWrite, ActRead, ActAtomic};
    allowed = !(one_in(5) && accesses);
    u_in.put({action, action.kind inside {ActWrite, ActRead, ActAtomic} ? allowed : one_in(2),
              access.address, length, access.mapping});
    count(CounterAccessErrors, !allowed);
    if (!allowed) begin
      {action.kind, action.refusal} = {action.duplicate ? ActMute : ActRefuse, RefusalAccess};
    end
    if (action.kind == ActRead && length > mtu) packets = (length + mtu - 1) / mtu;
    access.skip = !(accesses && allowed);
    for (int i = 0; i < packets; i++) begin
      if (action.kind == ActRead) begin
        action.payload_bytes = length_t'(i < packets - 1 ? mtu : length - i * mtu);
        action.payload_lane = lane_t'(access.address);
        action.read_opcode = packets == 1 ? ReadOnly : i == 0 ? ReadFirst :
            i == packets - 1 ? ReadLast : ReadMiddle;
      end
      access.length = action.payload_bytes;
      u_out.want({action, access});
      action.psn++;
      access.address += address_t'(mtu);
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      repeat (200) add_action();
    end
  end
endmodule
