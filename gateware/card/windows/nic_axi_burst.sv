// One of the AXI port's address channels. It takes a burst, looks its window and aim up in that
// same cycle, and then steps through the beats, sending whatever requests its user makes for each.
module nic_axi_burst
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
#(
    parameter int unsigned RestCycles = 16  // before a request for a full channel is offered again
) (
    input logic clk_i,
    input logic rst_i,

    input logic        set_i,
    input binding_t    binding_i,
    input logic [63:0] open_i,     // to the AXI port
    input aiming_t     aiming_i,

    input  load_store_burst_t burst_i,
    output logic              ready_o,

    // The present beat. Of `beat_o`, the user fills in the kind, length, ticket and body.
    output logic            active_o,
    output direct_request_t beat_o,
    output load_store_id_t  id_o,
    output logic [2:0]      size_o,
    output logic            last_o,
    input  logic            next_i,

    // A request for it. `asks_i` stays high until `answered_o`; with OKAY, a result will follow.
    input  logic       asks_i,
    output logic       answered_o,
    output logic [1:0] response_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    input  logic            verdict_valid_i,
    input  direct_verdict_t verdict_i
);
  localparam logic [1:0] Fixed = 2'd0;
  localparam logic [1:0] Wrap = 2'd2;

  aim_t aims[WindowCount*16];
  logic [15:0] domains[WindowCount];

  aim_t aim_q;
  logic [15:0] domain_q;
  logic [5:0] window_q;
  logic [35:0] offset_q;
  logic [11:0] moving_q;  // the bits of the address that change from beat to beat
  logic [11:0] stepped;
  logic [7:0] left_q;
  logic takes, denied_q;

  assign last_o = left_q == '0;
  assign ready_o = !active_o;
  assign takes = burst_i.valid && ready_o;
  assign stepped = (offset_q[11:0] | ~(12'hfff << size_o)) + 1'b1;

  always_ff @(posedge clk_i) begin
    if (aiming_i.valid) aims[{aiming_i.window, aiming_i.pane}] <= aiming_i.aim;
    if (takes) aim_q <= aims[{burst_i.addr.window, burst_i.addr.pane}];
  end

  always_ff @(posedge clk_i) begin
    if (set_i) domains[binding_i.index[5:0]] <= binding_i.domain;

    if (next_i) begin
      active_o <= !last_o;
      left_q <= left_q - 1'b1;
      offset_q[11:0] <= offset_q[11:0] & ~moving_q | stepped & moving_q;
    end
    if (takes) begin
      active_o <= 1'b1;
      id_o <= burst_i.id;
      size_o <= burst_i.size;
      left_q <= burst_i.len;
      window_q <= burst_i.addr.window;
      offset_q <= burst_i.addr.offset;
      domain_q <= domains[burst_i.addr.window];
      denied_q <= !open_i[burst_i.addr.window] || 32'(burst_i.addr.pane) >= WindowPanes;
      unique case (burst_i.burst)
        Fixed: moving_q <= '0;
        Wrap: moving_q <= 12'(burst_i.len[3:0]) << burst_i.size;
        default: moving_q <= '1;
      endcase
    end
    // What is left of a burst must not outlive its window's binding.
    if (set_i && binding_i.index[5:0] == (takes ? burst_i.addr.window : window_q)) denied_q <= 1'b1;
    if (rst_i) active_o <= 1'b0;
  end

  assign beat_o = '{
          kind: DirectRead,
          domain: domain_q,
          channel: aim_q.channel,
          key: aim_q.key,
          address: 64'({17'(aim_q.base) + 17'(offset_q[35:20]), offset_q[19:0]}),
          default: '0
      };

  logic [$clog2(RestCycles)-1:0] rest_q;
  logic offered_q, judging_q, may_start;

  assign may_start = asks_i && !offered_q && !judging_q && rest_q == '0;
  assign direct_valid_o = offered_q || (may_start && !denied_q);
  assign answered_o = verdict_valid_i ? !verdict_i.busy : may_start && denied_q;
  assign response_o = !verdict_valid_i ? ResponseDecodeError :
      verdict_i.error != ErrorNone ? ResponseSlaveError : ResponseOkay;

  always_ff @(posedge clk_i) begin
    offered_q <= direct_valid_o && !direct_ready_i;
    judging_q <= (direct_valid_o && direct_ready_i) || (judging_q && !verdict_valid_i);
    if (rest_q != '0 || (verdict_valid_i && verdict_i.busy)) rest_q <= rest_q + 1'b1;
    if (rst_i) begin
      offered_q <= 1'b0;
      judging_q <= 1'b0;
      rest_q <= '0;
    end
  end

  logic unused;
  assign unused = ^binding_i;
endmodule
