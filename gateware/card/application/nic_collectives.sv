// The reference card's application: barriers and small reductions among cards. This module holds
// what the kernel and the processes write. A process reaches its own group's page alone, and the
// kernel has tied that group to its domain, its queue and its line for results.
module nic_collectives
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
  import nic_group_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic [63:0] now_i,
    output logic        idle_o,
    output logic        event_o,

    input  logic             register_valid_i,
    input  register_access_t register_i,
    output logic [63:0]      register_read_o,

    output logic            dma_valid_o,
    input  logic            dma_ready_i,
    output dma_request_t    dma_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    input  logic            target_valid_i,
    output logic            target_ready_o,
    input  dma_request_t    target_i,
    output logic            target_completion_valid_o,
    input  logic            target_completion_ready_i,
    output dma_completion_t target_completion_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  direct_verdict_t verdict_i,
    input  logic            result_valid_i,
    input  direct_result_t  result_i,

    input logic              sent_valid_i,
    input frame_beat_t       sent_i,
    input logic        [1:0] received_valid_i,  // by Ethernet port
    input frame_beat_t [1:0] received_i
);
  logic [63:0] open_q, running_q;
  group_t addressed, served;
  logic [11:0] offset;
  logic at_page, writes, writes_page, between;

  assign addressed = register_i.address[17:12];
  assign offset = register_i.address[11:0];
  assign at_page = register_i.address[22:18] == 5'(GroupPages >> 18) && open_q[addressed];
  assign writes = register_valid_i && register_i.write;
  assign writes_page = writes && at_page && !running_q[addressed];

  // ---- Setting a group. It closes at once. When the engine's turn is over, a flush follows the
  // last owner's results to memory. A sweep then clears all that it left, in cycles that the bus
  // leaves free, and only then does the group open.
  group_owner_t owners[GroupCount];
  binding_t binding, binding_q;
  logic [63:6] result_q;
  sweep_t sweep;
  step_number_t swept_q;
  group_owner_t owner;
  dma_request_t result;
  logic sets, setting_q, unflushed_q, flushing_q, flushes, opens, result_valid;

  assign binding = register_i.value;
  assign sets = writes && 32'(register_i.address) == GroupSet && !setting_q &&
      32'(binding.index) < GroupCount;
  assign sweep = '{
          valid: setting_q && between && !unflushed_q && !register_valid_i,
          group: group_t'(binding_q.index),
          index: swept_q
      };
  assign opens = sweep.valid && swept_q == '1;
  assign flushes = unflushed_q && between && !flushing_q;
  assign owner = owners[between ? sweep.group : served];
  assign dma_valid_o = result_valid || flushes;

  always_comb begin
    dma_o = result;
    if (between) begin
      {dma_o.write, dma_o.length} = '0;
      dma_o.address = {owner.result, 6'd0};
    end
  end

  always_ff @(posedge clk_i) begin
    if (writes && 32'(register_i.address) == GroupResult && !setting_q) begin
      result_q <= register_i.value[63:6];
    end
    if (sets) begin
      setting_q <= 1'b1;
      unflushed_q <= open_q[group_t'(binding.index)];
      binding_q <= binding;
      open_q[group_t'(binding.index)] <= 1'b0;
    end
    if (flushes && dma_ready_i) flushing_q <= 1'b1;
    if (completion_valid_i || rst_i) {unflushed_q, flushing_q} <= '0;
    if (sweep.valid) swept_q <= swept_q + 1'b1;
    if (opens) begin
      setting_q <= 1'b0;
      open_q[sweep.group] <= (binding_q.flags & BindingHost) != '0;
      owners[sweep.group] <= {
        result_q, binding_q.domain, binding_q.queue_index[9:0], binding_q.epoch
      };
    end
    if (rst_i) begin
      setting_q <= 1'b0;
      swept_q <= '0;
      open_q <= '0;
    end
  end

  // ---- A group's page
  group_step_t steps[GroupCount*GroupSteps];
  group_operation_t operations[GroupCount];
  group_step_t step_q;
  step_number_t step_number, step_written;
  elements_t elements;
  group_t written;
  logic [63:0] value;
  logic starts, finishes, reads_step;

  assign written = sweep.valid ? sweep.group : addressed;
  assign step_written = sweep.valid ? sweep.index : offset[7:3];
  assign value = sweep.valid ? '0 : register_i.value;
  assign starts = writes_page && 32'(offset) == GroupStart;

  for (genvar i = 0; i < GroupElements; i++) begin : gen_elements
    logic [63:0] of_group[GroupCount];
    assign elements[i] = of_group[served];
    always_ff @(posedge clk_i) begin
      if (sweep.valid || (writes_page && 32'(offset) == GroupElement + 8 * i)) begin
        of_group[written] <= value;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (sweep.valid || (writes_page && offset[11:8] == 4'(GroupStep >> 8))) begin
      steps[{written, step_written}] <= value;
    end
    if (reads_step) step_q <= steps[{served, step_number}];
  end

  always_ff @(posedge clk_i) begin
    if (starts) begin
      running_q[addressed] <= 1'b1;
      operations[addressed] <= '{
          count: 32'(register_i.value[15:8]) < GroupElements ? register_i.value[10:8] :
                 3'(GroupElements),
          reduction: register_i.value[2:0]
      };
    end
    if (finishes) running_q[served] <= 1'b0;
    if (opens) running_q[sweep.group] <= 1'b0;
    if (rst_i) running_q <= '0;
  end

  group_report_t report;

  always_comb begin
    unique case (32'(register_i.address))
      ApplicationIdentity: register_read_o = 64'(ApplicationCollectives);
      GroupSet: register_read_o = 64'(setting_q);
      default: register_read_o = at_page && 32'(offset) == GroupReport ? report : '0;
    endcase
  end

  // ---- The work
  message_t message;
  box_place_t place;
  group_t arrived;
  logic arrives, reads_box, engine_idle;

  nic_group_boxes u_boxes (
      .clk_i,
      .rst_i,
      .sweep_i(sweep),
      .target_valid_i,
      .target_ready_o,
      .target_i,
      .completion_valid_o(target_completion_valid_o),
      .completion_ready_i(target_completion_ready_i),
      .completion_o(target_completion_o),
      .arrives_o(arrives),
      .group_o(arrived),
      .read_i(reads_box),
      .group_i(served),
      .place_i(place),
      .message_o(message)
  );

  nic_group_engine u_engine (
      .clk_i,
      .rst_i,
      .idle_o(engine_idle),
      .pause_i(setting_q),
      .between_o(between),
      .sweep_i(sweep),
      .starts_i(starts),
      .started_i(addressed),
      .arrives_i(arrives),
      .arrived_i(arrived),
      .finishes_o(finishes),
      .group_o(served),
      .running_i(running_q[served] && open_q[served]),
      .owner_i(owner),
      .operation_i(operations[served]),
      .elements_i(elements),
      .reads_step_o(reads_step),
      .step_number_o(step_number),
      .step_i(step_q),
      .reads_box_o(reads_box),
      .place_o(place),
      .message_i(message),
      .reported_i(addressed),
      .report_o(report),
      .direct_valid_o,
      .direct_ready_i,
      .direct_o,
      .verdict_valid_i,
      .busy_i(verdict_i.busy),
      .dma_valid_o(result_valid),
      .dma_ready_i,
      .dma_o(result)
  );

  assign event_o = finishes;
  assign idle_o  = engine_idle && !setting_q && !target_completion_valid_o;

  logic unused;
  assign unused = ^{now_i, completion_i, result_valid_i, result_i, sent_valid_i, sent_i,
                    received_valid_i, received_i, binding_q, verdict_i.error};
endmodule
