// Carries out this host's descriptors: transactions feed channels, which feed the wire, and
// responses come back through the channels to memory and to the queues' completions.
module nic_requester
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
(
    input logic        clk_i,
    input logic        rst_i,
    input setup_t      setup_i,
    input settings_t   settings_i,
    input logic        pause_i,
    input logic [63:0] now_i,

    input  logic      doorbell_valid_i,
    output logic      doorbell_ready_o,
    input  doorbell_t doorbell_i,
    input  logic      arm_valid_i,
    output logic      arm_ready_o,
    input  arm_t      arm_i,

    input  logic            direct_valid_i,
    output logic            direct_ready_o,
    input  direct_request_t direct_i,
    output logic            verdict_valid_o,
    output direct_verdict_t verdict_o,
    output logic            result_valid_o,
    output direct_result_t  result_o,

    output logic       out_valid_o,
    input  logic       out_ready_i,
    output outgoing_t  out_o,
    output logic       out_line_valid_o,
    input  logic       out_line_ready_i,
    output read_line_t out_line_o,
    input  logic       spoilt_valid_i,
    input  spoilt_t    spoilt_i,
    input  traffic_t   traffic_i,
    output booking_t   booking_o,

    input  logic      in_valid_i,
    output logic      in_ready_o,
    input  incoming_t in_i,
    input  logic      in_line_valid_i,
    output logic      in_line_ready_o,
    input  line_t     in_line_i,

    // 0: data of puts; 1: their page tables; 2: page tables of gets; 3: descriptors
    output logic            [3:0] request_valid_o,
    input  logic            [3:0] request_ready_i,
    output read_request_t         request_o         [4],
    input  logic                  completion_valid_i,
    input  dma_completion_t       completion_i,

    // 0: data of gets; 1: status and receipts
    output logic         [1:0] dma_valid_o,
    input  logic         [1:0] dma_ready_i,
    output dma_request_t       dma_o      [2],

    output queue_report_t          inspected_queue_o,
    output channel_report_t        inspected_channel_o,  // the fields that this side knows
    output logic                   timer_armed_o,
    output logic            [63:0] timer_due_o,
    output events_t                events_o,
    output logic                   quiet_o,
    output logic                   idle_o
);
  logic [4:0] quiet;
  logic [3:0] idle;
  events_t transaction_events, channel_events, completion_events;

  // A report goes to two stages, in the same cycle.
  logic queued_valid, queued_ready, report_valid, scheduler_ready, completions_ready, contended;
  packet_t queued;
  report_t report;
  queue_setup_t queue_setup;
  queue_state_t queue_state;

  nic_transactions u_transactions (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .pause_i,
      .doorbell_valid_i,
      .doorbell_ready_o,
      .doorbell_i,
      .request_valid_o(request_valid_o[3]),
      .request_ready_i(request_ready_i[3]),
      .request_o(request_o[3]),
      .completion_valid_i,
      .completion_i,
      .valid_o(queued_valid),
      .ready_i(queued_ready),
      .packet_o(queued),
      .contended_o(contended),
      .report_valid_i(report_valid && completions_ready),
      .report_ready_o(scheduler_ready),
      .report_i(report),
      .inspected_setup_o(queue_setup),
      .inspected_state_o(queue_state),
      .events_o(transaction_events),
      .quiet_o(quiet[0]),
      .idle_o(idle[0])
  );

  logic packet_valid, packet_ready;
  packet_t packet;

  nic_direct_requests u_direct (
      .clk_i,
      .rst_i,
      .pause_i,
      .direct_valid_i(HasDirectPort && direct_valid_i),
      .direct_ready_o,
      .direct_i,
      .verdict_valid_i(verdict_valid_o),
      .queued_valid_i(queued_valid),
      .queued_ready_o(queued_ready),
      .queued_i(queued),
      .valid_o(packet_valid),
      .ready_i(packet_ready),
      .packet_o(packet),
      .idle_o(idle[3])
  );

  logic numbered_valid, numbered_ready, landing_valid, landing_ready, finished_valid;
  queue_t finished_queue;
  tally_t finished;
  numbered_t numbered;
  via_e via;
  logic [7:0] path_flags;
  landing_t landing;
  membership_t membership;
  sent_t sent;
  acked_t acked;

  nic_channels u_channels (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .pause_i,
      .now_i,
      .valid_i(packet_valid),
      .ready_o(packet_ready),
      .packet_i(packet),
      .contended_i(contended || pause_i || (HasDirectPort && direct_valid_i)),
      .verdict_valid_o,
      .verdict_o,
      .finished_valid_i(finished_valid),
      .finished_queue_i(finished_queue),
      .finished_i(finished),
      .report_valid_o(report_valid),
      .report_ready_i(scheduler_ready && completions_ready),
      .report_o(report),
      .numbered_valid_o(numbered_valid),
      .numbered_ready_i(numbered_ready),
      .numbered_o(numbered),
      .via_o(via),
      .traffic_i,
      .drained_i(quiet[2]),
      .spoilt_valid_i,
      .spoilt_i,
      .response_valid_i(in_valid_i),
      .response_ready_o(in_ready_o),
      .response_i(in_i),
      .landing_valid_o(landing_valid),
      .landing_ready_i(landing_ready),
      .landing_o(landing),
      .inspected_membership_o(membership),
      .inspected_sent_o(sent),
      .inspected_acked_o(acked),
      .inspected_flags_o(path_flags),
      .timer_armed_o,
      .timer_due_o,
      .events_o(channel_events),
      .quiet_o(quiet[1]),
      .idle_o(idle[1])
  );

  read_request_t put_requests[2];
  assign request_o[0] = put_requests[0];
  assign request_o[1] = put_requests[1];

  nic_request_out u_out (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(numbered_valid),
      .ready_o(numbered_ready),
      .numbered_i(numbered),
      .via_i(via),
      .booking_o,
      .request_valid_o(request_valid_o[1:0]),
      .request_ready_i(request_ready_i[1:0]),
      .request_o(put_requests),
      .completion_valid_i,
      .completion_i,
      .valid_o(out_valid_o),
      .ready_i(out_ready_i),
      .packet_o(out_o),
      .line_valid_o(out_line_valid_o),
      .line_ready_i(out_line_ready_i),
      .line_o(out_line_o),
      .idle_o(quiet[2])
  );

  logic stored_valid, short_valid, outcome_ready, pass_valid, pass_ready, line_used;
  logic [1:0] line_ready;
  outcome_t stored, short_outcome;
  line_t line;
  status_state_t status;

  assign in_line_ready_o = |line_ready;

  nic_short_answers u_short (
      .clk_i,
      .rst_i,
      .valid_i(landing_valid),
      .ready_o(landing_ready),
      .landing_i(landing),
      .line_valid_i(in_line_valid_i),
      .line_ready_o(line_ready[0]),
      .line_i(in_line_i),
      .pass_valid_o(pass_valid),
      .pass_ready_i(pass_ready),
      .others_idle_i(quiet[3]),
      .result_valid_o,
      .result_o,
      .outcome_valid_o(short_valid),
      .outcome_ready_i(outcome_ready),
      .outcome_o(short_outcome),
      .line_o(line),
      .line_used_i(line_used)
  );

  nic_response_in u_in (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(pass_valid),
      .ready_o(pass_ready),
      .landing_i(landing),
      .line_valid_i(in_line_valid_i),
      .line_ready_o(line_ready[1]),
      .line_i(in_line_i),
      .request_valid_o(request_valid_o[2]),
      .request_ready_i(request_ready_i[2]),
      .request_o(request_o[2]),
      .completion_valid_i,
      .completion_i,
      .dma_valid_o(dma_valid_o[0]),
      .dma_ready_i(dma_ready_i[0]),
      .dma_o(dma_o[0]),
      .valid_o(stored_valid),
      .ready_i(outcome_ready && !short_valid),
      .outcome_o(stored),
      .idle_o(quiet[3])
  );

  nic_completions u_completions (
      .clk_i,
      .rst_i,
      .setup_i,
      .report_valid_i(report_valid && scheduler_ready),
      .report_ready_o(completions_ready),
      .report_i(report),
      .outcome_valid_i(stored_valid || short_valid),
      .outcome_ready_o(outcome_ready),
      .outcome_i(short_valid ? short_outcome : stored),
      .line_i(line),
      .line_used_o(line_used),
      .finished_valid_o(finished_valid),
      .finished_queue_o(finished_queue),
      .finished_o(finished),
      .arm_valid_i,
      .arm_ready_o,
      .arm_i,
      .pause_i,
      .dma_valid_o(dma_valid_o[1]),
      .dma_ready_i(dma_ready_i[1]),
      .dma_o(dma_o[1]),
      .inspected_o(status),
      .events_o(completion_events),
      .quiet_o(quiet[4]),
      .idle_o(idle[2])
  );

  assign inspected_queue_o = '{
          completed: status.completed,
          tail: queue_state.tail,
          consumed: queue_state.next.position,
          domain: queue_setup.domain,
          ring_order: 8'(queue_setup.ring_order),
          error: 8'(status.error),
          default: '0
      };
  assign inspected_channel_o = '{
          send_psn: 32'(sent.next_psn),
          oldest_psn: 32'(acked.oldest_psn),
          domain: membership.domain,
          flags: (membership.open ? ChannelOpen : '0) |
          (membership.vendor_opcodes ? ChannelVendorOpcodes : '0) |
          (membership.extended_opcodes ? ChannelExtendedOpcodes : '0) |
          (membership.twin ? ChannelTwin : '0) | path_flags,
          error: 8'(acked.error),
          default: '0
      };

  assign events_o = transaction_events | channel_events | completion_events;
  assign quiet_o = &quiet && !short_valid;
  assign idle_o = quiet_o && &idle;

  logic unused;
  assign unused = ^{queue_setup, queue_state, sent.spent, acked.returned, status};
endmodule
