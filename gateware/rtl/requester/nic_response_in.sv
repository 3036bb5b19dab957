// Stores the data of gets, and drops payloads that nobody wants. Outcomes pass through in order,
// and each comes out only when its data is on the bus, so that no completion can overtake it.
module nic_response_in
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic     valid_i,
    output logic     ready_o,
    input  landing_t landing_i,
    input  logic     line_valid_i,
    output logic     line_ready_o,
    input  line_t    line_i,

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic         dma_valid_o,
    input  logic         dma_ready_i,
    output dma_request_t dma_o,

    output logic     valid_o,
    input  logic     ready_i,
    output outcome_t outcome_o,

    output logic idle_o
);
  typedef struct packed {
    outcome_t outcome;
    logic     stores;
    length_t  payload_bytes;
  } carried_t;

  claim_t claim;
  carried_t checked, translated;
  access_t access;
  logic checked_valid, checked_ready, allowed, refused, check_idle;

  assign claim = '{
          right: RightLocalWrite,
          domain: landing_i.domain,
          key: landing_i.key,
          length: 32'(landing_i.payload_bytes),
          address: 64'(landing_i.address)
      };

  nic_region_check #(
      .T(carried_t)
  ) u_check (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i,
      .ready_o,
      .claim_i(claim),
      .item_i({landing_i.outcome, landing_i.stores, landing_i.payload_bytes}),
      .valid_o(checked_valid),
      .ready_i(checked_ready),
      .allowed_o(allowed),
      .address_o(access.address),
      .mapping_o(access.mapping),
      .item_o(checked),
      .idle_o(check_idle)
  );

  assign access.skip   = !checked.stores || !allowed;
  assign access.length = checked.payload_bytes;

  logic piece_valid, piece_ready, translator_idle;
  piece_t piece;

  nic_translator #(
      .T(logic [$bits(carried_t):0]),
      .Client(ClientGetPages),
      .Misses(4)
  ) u_translator (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(checked_valid),
      .ready_o(checked_ready),
      .access_i(access),
      .item_i({!allowed, checked}),
      .request_valid_o,
      .request_ready_i,
      .request_o,
      .completion_valid_i,
      .completion_i,
      .valid_o(piece_valid),
      .ready_i(piece_ready),
      .piece_o(piece),
      .item_o({refused, translated}),
      .idle_o(translator_idle)
  );

  write_t write;
  outcome_t outcome;
  logic fails, failed_q, has_payload, writer_idle;

  always_ff @(posedge clk_i) if (piece_valid && piece_ready) failed_q <= fails;

  assign fails = translated.stores && (refused || piece.fault || (!piece.first && failed_q));
  assign has_payload = translated.payload_bytes != '0;
  assign write = '{
          kind: !has_payload ? WriteNothing :
          translated.stores && !fails ? WritePayload : WriteDiscard,
          starts_payload: has_payload && piece.first,
          payload_lane: lane_t'(BaseBytes + AethBytes),
          payload_bytes: translated.payload_bytes,
          length: piece.length,
          address: piece.address,
          word: '0
      };

  always_comb begin
    outcome = translated.outcome;
    if (fails) outcome.error = ErrorLocalAccess;
    if (!piece.last) {outcome.answered, outcome.effect, outcome.receipt} = '0;
  end

  nic_dma_writer #(
      .T(outcome_t)
  ) u_writer (
      .clk_i,
      .rst_i,
      .valid_i(piece_valid),
      .ready_o(piece_ready),
      .write_i(write),
      .token_i(outcome),
      .payload_valid_i(line_valid_i),
      .payload_ready_o(line_ready_o),
      .payload_i(line_i),
      .dma_valid_o,
      .dma_ready_i,
      .dma_o,
      .valid_o,
      .ready_i,
      .token_o(outcome_o),
      .idle_o(writer_idle)
  );

  assign idle_o = check_idle && translator_idle && writer_idle;
endmodule
