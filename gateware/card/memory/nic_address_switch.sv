// Makes one address space of the host's memory, the card's and the application block. It takes DMA
// from the core and from the application, sends each request where its address says, and merges the
// completions. It adds no cycle to the core's requests or to their completions.
//
// On each path, no read or flush passes an earlier write. A write to the host also waits until the
// earlier writes to card memory have landed, so that a completion never passes a get's data. A
// write to the application is done once it has been taken. The two sources wait for each other only
// where they share a target, so the application may hold the core up while it does DMA of its own.
//
// The addresses of an option that is left out are the host's.
module nic_address_switch
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input  logic         core_valid_i,
    output logic         core_ready_o,
    input  dma_request_t core_i,
    output logic         core_completion_valid_o,
    output logic         core_landed_o,  // none of the core's writes is still held or under way

    // Its tags are 0x90 to 0x9f, and it cannot address itself.
    input  logic         application_valid_i,
    output logic         application_ready_o,
    input  dma_request_t application_i,
    output logic         application_completion_valid_o,

    output dma_completion_t completion_o,  // for either source

    output logic            host_valid_o,
    input  logic            host_ready_i,
    output dma_request_t    host_o,
    input  logic            host_completion_valid_i,
    input  dma_completion_t host_completion_i,

    output logic            target_valid_o,
    input  logic            target_ready_i,
    output dma_request_t    target_o,
    input  logic            target_completion_valid_i,
    output logic            target_completion_ready_o,
    input  dma_completion_t target_completion_i,

    input  memory_pages_t memory_pages_i,
    output to_memory_t    memory_o,
    input  from_memory_t  memory_i,

    input  logic         bar_valid_i,
    output logic         bar_ready_o,
    input  bar_request_t bar_i,
    output logic         bar_answer_valid_o,
    output bar_answer_t  bar_answer_o,

    // From the cycle after a read of the first BAR until the next: card memory's register, or 0.
    input  logic        register_read_i,
    input  logic [22:0] register_i,
    output logic [63:0] register_o
);
  localparam logic [3:0] ApplicationTags = 4'h9;

  // ---- Requests. Target 0 is the host, and 1 card memory.
  logic [1:0] core_wants, application_wants, application_turn, valid, ready;
  logic core_wants_memory, core_wants_target, application_wants_memory;
  dma_request_t merged[2];

  assign core_wants_memory = HasCardMemory && core_i.address[CardMemoryBit];
  assign core_wants_target = HasApplication && core_i.address[ApplicationBit] && !core_wants_memory;
  assign core_wants = {core_wants_memory, !core_wants_memory && !core_wants_target};
  assign application_wants_memory = HasCardMemory && application_i.address[CardMemoryBit];
  assign application_wants = {application_wants_memory, !application_wants_memory};

  for (genvar i = 0; i < 2; i++) begin : gen_merge
    logic turn;

    nic_plain_turn u_turn (
        .clk_i,
        .rst_i,
        .ready_i(ready[i]),
        .core_valid_i(core_valid_i && core_wants[i]),
        .core_last_i(core_i.last || !core_i.write),
        .port_wants_i(application_valid_i && application_wants[i]),
        .port_last_i(application_valid_i && (application_i.last || !application_i.write)),
        .port_turn_o(turn)
    );

    assign application_turn[i] = HasApplication && turn;
    assign valid[i] = application_turn[i] ? application_valid_i : core_valid_i && core_wants[i];
    assign merged[i] = application_turn[i] ? application_i : core_i;
  end

  assign core_ready_o = core_wants_target ? target_ready_i :
      |(core_wants & ready & ~application_turn);
  assign application_ready_o = |(application_turn & ready);
  assign target_valid_o = core_valid_i && core_wants_target;
  assign target_o = core_i;

  // ---- Completions. The host's cannot wait, and the other two take turns in its gaps.
  logic memory_valid, memory_ready, target_valid, prefers_target_q, completes, is_applications;
  dma_completion_t memory_completion;

  assign target_valid = HasApplication && target_completion_valid_i;
  assign memory_ready = !host_completion_valid_i && !(target_valid && prefers_target_q);
  assign target_completion_ready_o = !host_completion_valid_i &&
      (prefers_target_q || !memory_valid);
  assign completes = host_completion_valid_i || memory_valid || target_valid;

  always_comb begin
    completion_o = host_completion_i;
    if (memory_valid && memory_ready) completion_o = memory_completion;
    else if (target_valid && !host_completion_valid_i) completion_o = target_completion_i;
  end

  assign is_applications = HasApplication && completion_o.tag[7:4] == ApplicationTags;
  assign core_completion_valid_o = completes && !is_applications;
  assign application_completion_valid_o = completes && is_applications;

  always_ff @(posedge clk_i) begin
    if (!host_completion_valid_i) prefers_target_q <= target_valid && !prefers_target_q;
    if (rst_i) prefers_target_q <= 1'b0;
  end

  if (HasCardMemory) begin : gen_memory
    typedef struct packed {
      logic         is_cores;
      dma_request_t request;
    } held_t;

    write_counts_t writes;
    held_t arriving, leaving;
    logic memory_idle, host_idle;

    nic_card_memory u_memory (
        .pages_i(memory_pages_i),
        .valid_i(valid[1]),
        .ready_o(ready[1]),
        .request_i(merged[1]),
        .completion_valid_o(memory_valid),
        .completion_ready_i(memory_ready),
        .completion_o(memory_completion),
        .writes_o(writes),
        .idle_o(memory_idle),
        .*
    );

    assign arriving = '{is_cores: !application_turn[0], request: merged[0]};
    assign host_o   = leaving.request;

    nic_after_writes #(
        .T(held_t)
    ) u_host (
        .clk_i,
        .rst_i,
        .writes_i(writes),
        .valid_i (valid[0]),
        .ready_o (ready[0]),
        .item_i  (arriving),
        .waits_i (merged[0].write),
        .valid_o (host_valid_o),
        .ready_i (host_ready_i),
        .item_o  (leaving),
        .idle_o  (host_idle)
    );

    // The core's own are followed apart, so that others who write on cannot keep a drain waiting.
    logic [5:0] held_q;
    logic [7:0] ticket_q;
    logic enters, leaves, wrote_q, landing_q;

    assign enters = valid[0] && ready[0] && arriving.is_cores;
    assign leaves = host_valid_o && host_ready_i && leaving.is_cores;

    always_ff @(posedge clk_i) begin
      if (enters != leaves) held_q <= enters ? held_q + 1'b1 : held_q - 1'b1;
      wrote_q <= core_valid_i && core_ready_o && core_wants[1] && core_i.write;
      if (wrote_q) ticket_q <= writes.begun;
      landing_q <= wrote_q ? !writes.settled : landing_q && writes.landed != ticket_q;
      if (rst_i) begin
        held_q <= '0;
        wrote_q <= 1'b0;
        landing_q <= 1'b0;
      end
    end

    assign core_landed_o = held_q == '0 && !wrote_q && !landing_q;
    assign idle_o = memory_idle && host_idle && core_landed_o;
  end else begin : gen_no_memory
    assign host_valid_o = valid[0];
    assign host_o = merged[0];
    assign ready = {1'b0, host_ready_i};
    assign {memory_valid, memory_completion, memory_o, register_o} = '0;
    assign core_landed_o = 1'b1;

    // Stores are lost, and loads fail.
    assign bar_ready_o = 1'b1;
    assign bar_answer_o = '{error: 1'b1, data: '0};
    always_ff @(posedge clk_i) bar_answer_valid_o <= bar_valid_i && !bar_i.write && !rst_i;
    assign idle_o = !bar_answer_valid_o;

    logic unused;
    assign unused = ^{
      valid[1], merged[1], memory_pages_i, memory_i, bar_i, register_read_i, register_i
    };
  end
endmodule
