// Payloads to store or to drop, with destinations that may be refused or absent. Just the right
// bytes are written, and each outcome follows its data and tells if any of that was lost.
module nic_response_in_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  localparam int PayloadLane = 58;

  logic rst_i, valid_i, ready_o, line_valid_i, line_ready_o, request_valid_o, request_ready_i;
  logic completion_valid_i, dma_valid_o, dma_ready_i, valid_o, ready_i, idle_o, is_final;
  setup_t setup_i;
  landing_t landing_i;
  line_t line_i;
  read_request_t request_o, requests[1];
  dma_completion_t completion_i;
  dma_request_t dma_o;
  outcome_t outcome_o;

  assign requests[0] = request_o;
  // A payload in two pieces has an earlier outcome too, which must complete nothing.
  assign is_final = outcome_o.answered || outcome_o.effect != '0 || outcome_o.receipt != '0;

  nic_response_in u_dut (.*);
  tb_run u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(landing_t) u_in (clk_i, valid_i, ready_o, landing_i);
  tb_source #(line_t) u_lines (clk_i, line_valid_i, line_ready_o, line_i);
  tb_reads u_bus (
      clk_i, request_valid_o, request_ready_i, requests, completion_valid_i, completion_i
  );
  tb_writes u_writes (clk_i, dma_valid_o, dma_ready_i, dma_o);
  tb_stall #(outcome_t) u_out (clk_i, valid_o, ready_i, outcome_o);
  tb_scoreboard #(outcome_t) u_board (clk_i, valid_o && ready_i && is_final, outcome_o);

  // An outcome's value is the number of bytes that must be on the bus before it.
  function automatic void add_landing();
    landing_t landing = landing_t'(noise());
    int length = one_in(5) ? 0 : pick_length(4096);
    claim_t claim = pick_claim(RightLocalWrite, length, one_in(5));
    bytes_t bytes = random_bytes(length);
    place_t place;
    logic lost = 1'b0, allowed;
    claim.address = 64'(address_t'(claim.address));
    allowed = permits(claim);
    landing.stores = length != 0 && !one_in(5);
    landing.payload_bytes = length_t'(length);
    {landing.domain, landing.key, landing.address} =
        {claim.domain, claim.key, address_t'(claim.address)};
    for (int i = 0; i < lines_in(PayloadLane, length); i++) begin
      u_lines.put(line_of(bytes, PayloadLane, i));
    end
    for (int i = 0; i < length && landing.stores; i++) begin
      logic [63:0] address = claim.address + 64'(i);
      if (i == 0 || address[11:0] == '0) place = translate(mapping_for(claim.key), address);
      if (place.fault || !allowed) lost = 1'b1;
      if (!lost) store({place.address[63:12], address[11:0]}, bytes[i]);
    end
    landing.outcome.answered |= landing.outcome.receipt == '0;
    landing.outcome.value = 64'(bytes_stored);
    u_in.put(landing);
    if (lost) landing.outcome.error = ErrorLocalAccess;
    u_board.want(landing.outcome);
  endfunction

  int bytes_before = 0;
  always @(negedge clk_i) bytes_before = bytes_written;

  always @(posedge clk_i) begin
    if (begins) begin
      has_faults = round % 3 != 1;
      generation++;
      u_host.forget_pages();
      for (int i = 0; i < UsedRegions; i++) u_host.issue(CommandSetRegion, i, pick_region(i));
      repeat (60) add_landing();
    end
    if (valid_o && is_final && !resetting) begin
      check(64'(bytes_before) >= outcome_o.value, "an outcome follows its data");
    end
  end
endmodule
