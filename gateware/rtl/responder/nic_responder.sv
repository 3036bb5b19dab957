// Serves other cards' requests: order, permission, translation, early reads, commit, and reply.
// Every request passes every stage in the order of its arrival, and many are under way at once.
module nic_responder
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_responder_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,

    input  logic      in_valid_i,
    output logic      in_ready_o,
    input  incoming_t in_i,
    input  logic      in_line_valid_i,
    output logic      in_line_ready_o,
    input  line_t     in_line_i,

    output logic       out_valid_o,
    input  logic       out_ready_i,
    output outgoing_t  out_o,
    output logic       out_line_valid_o,
    input  logic       out_line_ready_i,
    output read_line_t out_line_o,
    input  logic       spoilt_valid_i,
    input  spoilt_t    spoilt_i,
    output booking_t   booking_o,

    // 0: data of reads; 1: words of atomics; 2: flushes; 3: page tables
    output logic            [3:0] request_valid_o,
    input  logic            [3:0] request_ready_i,
    output read_request_t         request_o         [4],
    input  logic                  completion_valid_i,
    input  dma_completion_t       completion_i,

    output logic         dma_valid_o,
    input  logic         dma_ready_i,
    output dma_request_t dma_o,

    output psn_t    inspected_o,
    output events_t events_o,
    output logic    idle_o
);
  logic [9:0] idle;
  events_t sequencer_events, planner_events, gate_events, committer_events;

  logic part_ready, more;
  incoming_t part;

  nic_expander u_expander (
      .clk_i,
      .rst_i,
      .valid_i (in_valid_i),
      .ready_o (in_ready_o),
      .packet_i(in_i),
      .ready_i (part_ready),
      .packet_o(part),
      .more_o  (more)
  );

  // The check's one stage and the sequencer's last move together.
  logic claim_valid, checked_valid, checked_ready, unused_ordered_valid, unused_claim_ready;
  action_t ordered;
  claim_t claim;

  nic_sequencer u_sequencer (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .valid_i(in_valid_i),
      .ready_o(part_ready),
      .packet_i(part),
      .more_i(more),
      .claim_valid_o(claim_valid),
      .claim_o(claim),
      .valid_o(unused_ordered_valid),
      .ready_i(checked_valid && checked_ready),
      .action_o(ordered),
      .inspected_o,
      .events_o(sequencer_events),
      .idle_o(idle[0])
  );

  logic allowed;
  address_t address;
  logic [31:0] length;
  mapping_t mapping;

  nic_region_check #(
      .T(logic [31:0])
  ) u_check (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(claim_valid),
      .ready_o(unused_claim_ready),
      .claim_i(claim),
      .item_i(claim.length),
      .valid_o(checked_valid),
      .ready_i(checked_ready),
      .allowed_o(allowed),
      .address_o(address),
      .mapping_o(mapping),
      .item_o(length),
      .idle_o(idle[1])
  );

  logic planned_valid, planned_ready;
  action_t planned;
  access_t access;

  nic_access_planner u_planner (
      .clk_i,
      .rst_i,
      .settings_i,
      .valid_i(checked_valid),
      .ready_o(checked_ready),
      .action_i(ordered),
      .allowed_i(allowed),
      .address_i(address),
      .length_i(length),
      .mapping_i(mapping),
      .valid_o(planned_valid),
      .ready_i(planned_ready),
      .action_o(planned),
      .access_o(access),
      .events_o(planner_events),
      .idle_o(idle[2])
  );

  assign booking_o = '{
          via: planned.port ? ViaSecond : ViaFirst,
          lines: planned_valid && planned_ready && planned.kind == ActRead ?
          planned.payload_bytes[12:6] : '0
      };

  logic translated_valid, translated_ready;
  action_t translated;
  piece_t piece;

  nic_translator #(
      .T(action_t),
      .Client(ClientResponderPages),
      .Misses(64)
  ) u_translator (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(planned_valid),
      .ready_o(planned_ready),
      .access_i(access),
      .item_i(planned),
      .request_valid_o(request_valid_o[3]),
      .request_ready_i(request_ready_i[3]),
      .request_o(request_o[3]),
      .completion_valid_i,
      .completion_i,
      .valid_o(translated_valid),
      .ready_i(translated_ready),
      .piece_o(piece),
      .item_o(translated),
      .idle_o(idle[3])
  );

  logic data_read_valid, data_read_ready, word_read_valid, word_read_ready;
  logic issued_valid, issued_ready, executed_valid, executed_ready;
  read_t read;
  issued_t issued;
  executed_t executed;

  nic_read_issue u_issue (
      .clk_i,
      .rst_i,
      .valid_i(translated_valid),
      .ready_o(translated_ready),
      .piece_i(piece),
      .action_i(translated),
      .data_read_valid_o(data_read_valid),
      .data_read_ready_i(data_read_ready),
      .word_read_valid_o(word_read_valid),
      .word_read_ready_i(word_read_ready),
      .read_o(read),
      .valid_o(issued_valid),
      .ready_i(issued_ready),
      .issued_o(issued),
      .committed_i(executed_valid && executed_ready && executed.holds_hazard),
      .idle_o(idle[4])
  );

  nic_dma_reader #(
      .Client(ClientReadData),
      .Tags(32),
      .LinesPerTag(8)
  ) u_data_reader (
      .clk_i,
      .rst_i,
      .valid_i(data_read_valid),
      .ready_o(data_read_ready),
      .read_i(read),
      .request_valid_o(request_valid_o[0]),
      .request_ready_i(request_ready_i[0]),
      .request_o(request_o[0]),
      .completion_valid_i,
      .completion_i,
      .valid_o(out_line_valid_o),
      .ready_i(out_line_ready_i),
      .line_o(out_line_o),
      .idle_o(idle[5])
  );

  logic word_valid, word_ready;
  read_line_t word_line;

  nic_dma_reader #(
      .Client(ClientAtomics),
      .Tags(16),
      .LinesPerTag(1)
  ) u_word_reader (
      .clk_i,
      .rst_i,
      .valid_i(word_read_valid),
      .ready_o(word_read_ready),
      .read_i(read),
      .request_valid_o(request_valid_o[1]),
      .request_ready_i(request_ready_i[1]),
      .request_o(request_o[1]),
      .completion_valid_i,
      .completion_i,
      .valid_o(word_valid),
      .ready_i(word_ready),
      .line_o(word_line),
      .idle_o(idle[6])
  );

  logic waiting_valid, waiting_ready;
  issued_t waiting;

  nic_fifo #(
      .T(issued_t),
      .Depth(32)
  ) u_waiting (
      .clk_i,
      .rst_i,
      .valid_i(issued_valid),
      .ready_o(issued_ready),
      .item_i (issued),
      .valid_o(waiting_valid),
      .ready_i(waiting_ready),
      .item_o (waiting)
  );

  logic gated_valid, gated_ready, visible;

  if (HasOnChipTargets) begin : gen_paths
    nic_path_gate u_gate (
        .clk_i,
        .rst_i,
        .valid_i  (waiting_valid),
        .ready_o  (waiting_ready),
        .issued_i (waiting),
        .valid_o  (gated_valid),
        .ready_i  (gated_ready),
        .drained_i(idle[7] && idle[8] && visible),
        .events_o (gate_events)
    );
  end else begin : gen_one_path
    logic unused;
    assign gated_valid = waiting_valid;
    assign waiting_ready = gated_ready;
    assign gate_events = '0;
    assign unused = visible;
  end

  logic committed_valid, committed_ready;
  write_t write;
  executed_t committed;

  nic_committer u_committer (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(gated_valid),
      .ready_o(gated_ready),
      .issued_i(waiting),
      .spoilt_valid_i,
      .spoilt_i,
      .word_valid_i(word_valid),
      .word_ready_o(word_ready),
      .word_line_i(word_line),
      .valid_o(committed_valid),
      .ready_i(committed_ready),
      .write_o(write),
      .executed_o(committed),
      .events_o(committer_events),
      .idle_o(idle[7])
  );

  nic_dma_writer #(
      .T(executed_t)
  ) u_writer (
      .clk_i,
      .rst_i,
      .valid_i(committed_valid),
      .ready_o(committed_ready),
      .write_i(write),
      .token_i(committed),
      .payload_valid_i(in_line_valid_i),
      .payload_ready_o(in_line_ready_o),
      .payload_i(in_line_i),
      .dma_valid_o,
      .dma_ready_i,
      .dma_o,
      .valid_o(executed_valid),
      .ready_i(executed_ready),
      .token_o(executed),
      .idle_o(idle[8])
  );

  logic [63:0] written_q;
  always_ff @(posedge clk_i) if (dma_valid_o) written_q <= dma_o.address;

  nic_replies u_replies (
      .clk_i,
      .rst_i,
      .valid_i(executed_valid),
      .ready_o(executed_ready),
      .executed_i(executed),
      .written_i(written_q),
      .request_valid_o(request_valid_o[2]),
      .request_ready_i(request_ready_i[2]),
      .request_o(request_o[2]),
      .completion_valid_i,
      .completion_i,
      .valid_o(out_valid_o),
      .ready_i(out_ready_i),
      .packet_o(out_o),
      .visible_o(visible),
      .idle_o(idle[9])
  );

  assign events_o = sequencer_events | planner_events | gate_events | committer_events;
  assign idle_o   = &idle && !waiting_valid;
endmodule
