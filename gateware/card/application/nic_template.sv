// An application to copy. It keeps one line of data, and uses each facility of the block on it:
// peers write and read the line as a region, and the kernel moves it by DMA or by RDMA. It also
// counts frames, and notes the time. docs/card-applications.md gives the rules of each port.
module nic_template
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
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
  // ---- Registers. They name bus addresses and a domain, so all are in the kernel's page.
  localparam int unsigned Load = ApplicationPages + 'h08;  // write: read the line at a bus address
  localparam int unsigned Store = ApplicationPages + 'h10;  // write: write it there
  localparam int unsigned Peer = ApplicationPages + 'h18;  // write: a peer_t
  localparam int unsigned Fetch = ApplicationPages + 'h20;  // write: read it at the peer's address
  localparam int unsigned Send = ApplicationPages + 'h28;  // write: write its first 48 bytes there
  localparam int unsigned Status = ApplicationPages + 'h30;  // read: 256 while busy, or the error
  localparam int unsigned Frames = ApplicationPages + 'h38;  // read: sent, plus received times 2^32
  localparam int unsigned HeardAt = ApplicationPages + 'h40;  // read: when the last frame came

  typedef struct packed {
    logic [31:0] key;
    logic [15:0] channel;
    logic [15:0] domain;
  } peer_t;

  typedef enum logic [2:0] {
    Idle,
    OfferDma,
    AwaitCompletion,
    OfferDirect,
    AwaitResult
  } state_e;

  state_e state_q;
  peer_t peer_q;
  logic [63:0] address_q, heard_at_q;
  logic [31:0] sent_q, received_q;
  logic [3:0] error_q;
  logic outward_q;
  logic [63:0][7:0] line_q, offered_q;

  function automatic logic writes(int unsigned address);
    return register_valid_i && register_i.write && 32'(register_i.address) == address;
  endfunction

  always_comb begin
    unique case (32'(register_i.address))
      ApplicationIdentity: register_read_o = 64'(ApplicationTemplate);
      Status: register_read_o = state_q != Idle ? 64'd256 : 64'(error_q);
      Frames: register_read_o = {received_q, sent_q};
      HeardAt: register_read_o = heard_at_q;
      default: register_read_o = '0;
    endcase
  end

  // ---- The taps and the clock
  logic [1:0] ended;
  assign ended = received_valid_i & {received_i[1].last, received_i[0].last};

  always_ff @(posedge clk_i) begin
    if (sent_valid_i && sent_i.last) sent_q <= sent_q + 1'b1;
    if (ended != '0) begin
      received_q <= received_q + 32'($countones(ended));
      heard_at_q <= now_i;
    end
    if (rst_i) {sent_q, received_q, heard_at_q} <= '0;
  end

  // ---- DMA and RDMA, one operation at a time
  assign dma_valid_o = state_q == OfferDma;
  assign dma_o = '{
          write: outward_q,
          notify: 1'b0,
          last: 1'b1,
          tag: FirstApplicationTag,
          length: 10'(LineBytes),
          address: {address_q[63:6], 6'd0},
          data: offered_q
      };

  assign direct_valid_o = state_q == OfferDirect;
  assign direct_o = '{
          kind: outward_q ? DirectWrite : DirectRead,
          length: outward_q ? 7'(InlineBytes) : 7'(LineBytes),
          domain: peer_q.domain,
          channel: peer_q.channel,
          key: peer_q.key,
          address: address_q,
          body: offered_q[InlineBytes-1:0],
          default: '0
      };

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      Idle: begin
        if (writes(Peer)) peer_q <= register_i.value;
        if (writes(Load) || writes(Store) || writes(Fetch) || writes(Send)) begin
          state_q <= writes(Load) || writes(Store) ? OfferDma : OfferDirect;
          outward_q <= writes(Store) || writes(Send);
          address_q <= register_i.value;
          error_q <= ErrorNone;
        end
      end
      OfferDma: if (dma_ready_i) state_q <= outward_q ? Idle : AwaitCompletion;
      AwaitCompletion: begin
        if (completion_valid_i) state_q <= Idle;
        if (completion_valid_i && completion_i.error) error_q <= ErrorLocalAccess;
      end
      OfferDirect: if (direct_ready_i) state_q <= AwaitResult;
      default: begin
        if (verdict_valid_i && verdict_i.busy) begin
          state_q <= OfferDirect;
        end else if (result_valid_i || (verdict_valid_i && verdict_i.error != ErrorNone)) begin
          state_q <= Idle;
          error_q <= result_valid_i ? result_i.error : verdict_i.error;
        end
      end
    endcase
    if (rst_i) begin
      state_q <= Idle;
      error_q <= ErrorNone;
    end
  end

  // ---- The target. Give it a region of one line, and the core lets nothing longer through.
  logic takes;
  logic [63:0] lanes;

  assign target_ready_o = !target_completion_valid_o;
  assign takes = target_valid_i && target_ready_o;
  assign lanes = ~(~64'd0 << target_i.length) << target_i.address[5:0];
  assign event_o = takes && target_i.write;

  always_ff @(posedge clk_i) begin
    if (target_completion_ready_i) target_completion_valid_o <= 1'b0;
    if (takes && !target_i.write) begin
      target_completion_valid_o <= 1'b1;
      target_completion_o <= '{
          last: 1'b1,
          error: 32'(target_i.address[5:0]) + 32'(target_i.length) > LineBytes,
          tag: target_i.tag,
          line: target_i.address[8:6],
          data: line_q
      };
    end
    if (rst_i) target_completion_valid_o <= 1'b0;
  end

  always_ff @(posedge clk_i) begin
    if (takes && target_i.write) begin
      for (int i = 0; i < LineBytes; i++) if (lanes[i]) line_q[i] <= target_i.data[8*i+:8];
    end
    if (completion_valid_i && !completion_i.error) line_q <= completion_i.data;
    if (result_valid_i && !outward_q && result_i.error == ErrorNone) line_q <= result_i.data;
    if (rst_i) line_q <= '0;
    // An offer must hold still, and the target must not wait for the direct port, so it is a copy.
    if (state_q == Idle) offered_q <= line_q;
  end

  assign idle_o = !dma_valid_o && !direct_valid_o && !target_completion_valid_o;

  logic unused;
  assign unused = ^{completion_i, target_i, result_i.ticket, sent_i, received_i};
endmodule
