// Applies the region table's verdict to an action, and says which memory it touches. A read that is
// longer than an MTU becomes one action for each packet of its response.
module nic_access_planner
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input settings_t settings_i,

    input  logic            valid_i,
    output logic            ready_o,
    input  action_t         action_i,
    input  logic            allowed_i,  // counts only for an access
    input  address_t        address_i,
    input  logic     [31:0] length_i,   // of the claim
    input  mapping_t        mapping_i,

    output logic    valid_o,
    input  logic    ready_i,
    output action_t action_o,
    output access_t access_o,

    output events_t events_o,
    output logic    idle_o
);
  action_t action_q;
  address_t address_q;
  mapping_t mapping_q;
  logic [31:0] remaining_q;
  logic allowed_q, started_q, is_read, goes_on;

  function automatic logic is_access(act_e kind);
    return kind inside {ActWrite, ActRead, ActAtomic};
  endfunction

  assign is_read = action_q.kind == ActRead && allowed_q;
  assign goes_on = is_read && remaining_q > 32'(settings_i.mtu);
  assign ready_o = !valid_o || (ready_i && !goes_on);

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      valid_o <= goes_on;
      started_q <= 1'b1;
      action_q.psn <= action_q.psn + 1'b1;
      address_q <= address_q + address_t'(settings_i.mtu);
      remaining_q <= remaining_q - 32'(settings_i.mtu);
    end
    if (valid_i && ready_o) begin
      valid_o <= 1'b1;
      started_q <= 1'b0;
      action_q <= action_i;
      allowed_q <= allowed_i || !is_access(action_i.kind);
      address_q <= address_i;
      mapping_q <= mapping_i;
      remaining_q <= length_i;
    end
    if (rst_i) valid_o <= 1'b0;
  end

  always_comb begin
    action_o = action_q;
    // A copy of a read may arrive long after its region has gone, and must not fail the channel.
    if (!allowed_q) begin
      action_o.kind = action_q.duplicate ? ActMute : ActRefuse;
      action_o.refusal = RefusalAccess;
    end
    if (is_read) begin
      action_o.payload_bytes = goes_on ? settings_i.mtu : length_t'(remaining_q);
      action_o.payload_lane = address_q[5:0];
      action_o.read_opcode = goes_on ? (started_q ? ReadMiddle : ReadFirst) :
          started_q ? ReadLast : ReadOnly;
    end
  end

  // An atomic is aligned, so it needs no length to stay in one piece.
  assign access_o = '{
          skip: !allowed_q || !is_access(action_q.kind) || remaining_q == '0,
          length: action_o.payload_bytes,
          address: address_q,
          mapping: mapping_q
      };

  always_comb begin
    events_o = '0;
    events_o[CounterAccessErrors] = valid_o && ready_i && !allowed_q;
  end

  assign idle_o = !valid_o;

  logic unused;
  assign unused = ^settings_i;
endmodule
