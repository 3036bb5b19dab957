// Runs the groups' steps. A group's turn lasts until its round ends, a box is empty or a channel is
// full, so no group waits for another's peers. A send takes as long as the direct port does, and a
// combination two cycles.
module nic_group_engine
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_group_pkg::*;
(
    input  logic   clk_i,
    input  logic   rst_i,
    output logic   idle_o,
    input  logic   pause_i,    // begin no turn
    output logic   between_o,  // turns: a sweep may begin
    input  sweep_t sweep_i,

    input  logic   starts_i,
    input  group_t started_i,
    input  logic   arrives_i,
    input  group_t arrived_i,
    output logic   finishes_o,

    // The group whose turn it is. A step and a message come in the cycle after they are read, and
    // the rest at once.
    output group_t           group_o,
    input  logic             running_i,
    input  group_owner_t     owner_i,
    input  group_operation_t operation_i,
    input  elements_t        elements_i,
    output logic             reads_step_o,
    output step_number_t     step_number_o,
    input  group_step_t      step_i,
    output logic             reads_box_o,
    output box_place_t       place_o,
    input  message_t         message_i,

    input  group_t        reported_i,
    output group_report_t report_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  logic            busy_i,

    output logic         dma_valid_o,
    input  logic         dma_ready_i,
    output dma_request_t dma_o
);
  typedef enum logic [2:0] {
    Pick,
    Resume,
    Step,
    Judge,
    Look,
    Finish
  } state_e;

  typedef struct packed {
    logic         begun;     // the round is under way
    logic         waits;
    logic         mismatch;
    step_number_t step;
    logic [15:0]  round;
  } progress_t;

  progress_t progresses[GroupCount];
  elements_t partials[GroupCount];

  state_e state_q;
  progress_t progress_q, saved;
  elements_t elements_q, combined;
  group_owner_t owner_q;
  group_operation_t operation_q;
  logic [63:0] awake;
  logic [7:0] action;
  logic unsaved_q, offers, picks, saves, receives, has_come, is_full, advances, is_last;

  assign saved = progresses[group_o];
  assign action = step_i.action & ~StepLast;
  assign receives = action inside {StepCombine, StepTake};
  assign has_come = message_i.head.round == progress_q.round;
  assign is_full = state_q == Judge && verdict_valid_i && busy_i;
  assign is_last = (step_i.action & StepLast) != '0 || progress_q.step == '1;
  assign picks = state_q == Pick && offers && !pause_i;
  assign saves = state_q == Pick && unsaved_q;

  // A refused send is over too: the core has put its error in the queue's status.
  always_comb begin
    unique case (state_q)
      Step: advances = action != StepSend && !receives;
      Judge: advances = verdict_valid_i && !busy_i;
      Look: advances = has_come;
      default: advances = 1'b0;
    endcase
  end

  nic_rota u_rota (
      .clk_i,
      .rst_i,
      .wake_i  ({starts_i, arrives_i}),
      .woken_i ({started_i, arrived_i}),
      .offers_o(offers),
      .pick_i  (picks),
      .member_o(group_o),
      .serve_i (state_q == Resume),
      .again_i (is_full),
      .rest_i  (is_full),
      .awake_o (awake)
  );

  assign reads_step_o = state_q == Resume || advances;
  assign step_number_o = state_q == Resume ? saved.step : progress_q.step + 1'b1;
  assign reads_box_o = state_q == Step;
  assign place_o = '{box: step_i.box[$clog2(GroupBoxes)-1:0], odd: progress_q.round[0]};

  for (genvar i = 0; i < GroupElements; i++) begin : gen_reducers
    nic_reducer u_reducer (
        .reduction_i(operation_q.reduction),
        .left_i(elements_q[i]),
        .right_i(message_i.elements[i]),
        .result_o(combined[i])
    );
  end

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      Pick: begin
        unsaved_q <= 1'b0;
        if (picks) state_q <= Resume;
      end
      Resume: begin
        owner_q <= owner_i;
        operation_q <= operation_i;
        elements_q <= saved.begun ? partials[group_o] : elements_i;
        progress_q <= '{
            begun: 1'b1,
            waits: 1'b0,
            mismatch: saved.begun && saved.mismatch,
            step: saved.step,
            round: saved.round + 16'(!saved.begun)
        };
        unsaved_q <= running_i;
        state_q <= running_i ? Step : Pick;
      end
      Step: begin
        if (receives) state_q <= Look;
        else if (direct_valid_o && direct_ready_i) state_q <= Judge;
      end
      Judge: if (is_full) state_q <= Pick;
      Look: begin
        if (has_come) begin
          elements_q <= action == StepTake ? message_i.elements : combined;
          if (message_i.head.mismatch || message_i.head.operation != operation_q) begin
            progress_q.mismatch <= 1'b1;
          end
        end else begin
          progress_q.waits <= 1'b1;
          state_q <= Pick;
        end
      end
      default: begin
        if (dma_ready_i) begin
          progress_q.begun <= 1'b0;
          progress_q.step <= '0;
          state_q <= Pick;
        end
      end
    endcase
    if (advances) begin
      progress_q.step <= progress_q.step + 1'b1;
      state_q <= is_last ? Finish : Step;
    end
    if (rst_i) begin
      state_q   <= Pick;
      unsaved_q <= 1'b0;
    end
  end

  group_t written;
  assign written = sweep_i.valid ? sweep_i.group : group_o;

  always_ff @(posedge clk_i) begin
    if (sweep_i.valid || saves) progresses[written] <= sweep_i.valid ? '0 : progress_q;
    if (saves) partials[group_o] <= elements_q;
  end

  assign between_o = state_q == Pick && !unsaved_q;
  assign idle_o = between_o && awake == '0;

  progress_t reported;
  assign reported = progresses[reported_i];
  assign report_o = '{
          round: reported.round,
          step: 8'(reported.step),
          waits: 8'(reported.waits && !awake[reported_i] && (between_o || group_o != reported_i)),
          default: '0
      };

  // ---- Messages. The process chooses the channel and the key, but never the domain.
  message_head_t head;
  assign head = '{mismatch: progress_q.mismatch, operation: operation_q, round: progress_q.round};

  assign direct_valid_o = state_q == Step && action == StepSend;
  assign direct_o = '{
          kind: DirectWrite,
          atomic: '0,
          length: 7'({operation_q.count + 3'd1, 3'd0}),
          counted: 1'b1,
          queue_id: owner_q.queue_id,
          epoch: owner_q.epoch,
          ticket: '0,
          domain: owner_q.domain,
          channel: step_i.channel,
          key: step_i.key,
          address: 64'({place_o, 6'd0}),
          body: 384'({elements_q, 64'(head)})
      };

  // ---- The result
  group_result_t result;
  assign result = '{
          element0: elements_q[0],
          element1: elements_q[1],
          element2: elements_q[2],
          element3: elements_q[3],
          round: progress_q.round,
          mismatch: 8'(progress_q.mismatch),
          default: '0
      };

  assign dma_valid_o = state_q == Finish;
  assign finishes_o = dma_valid_o && dma_ready_i;
  assign dma_o = '{
          write: 1'b1,
          notify: 1'b0,
          last: 1'b1,
          tag: nic_platform_pkg::FirstApplicationTag,
          length: 10'($bits(result) / 8),
          address: {owner_q.result, 6'd0},
          data: 512'(result)
      };

  logic unused;
  assign unused = ^{sweep_i.index, step_i.box, saved.waits, reported.begun, reported.mismatch};
endmodule
